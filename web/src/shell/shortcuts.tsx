import { useMay, useMayIn } from "@/api/rights";
import { t } from "@/i18n";
import { newTask } from "@/task/new-task";
import { Dialog, openDialog } from "@/ui/dialog";
import { useNavigate } from "@tanstack/react-router";
import { useEffect } from "react";
import { openPalette } from "./palette";
import { places } from "./places";

/** Listens for the global keys. A control joins in by naming its key in aria-keyshortcuts. */
export function useShortcuts() {
  const navigate = useNavigate();
  const mayWrite = useMayIn(undefined, "create_task");
  useEffect(() => {
    let going = false;
    function press(event: KeyboardEvent) {
      const key = keyOf(event);
      if (key === "k" && (event.metaKey || event.ctrlKey)) {
        event.preventDefault();
        return openPalette();
      }
      if (event.metaKey || event.ctrlKey || event.altKey || event.defaultPrevented || isTyping(event)) return;
      const place = going && places.find((place) => place.key === key);
      going = !going && key === "g";
      const action = place ? () => void navigate({ to: place.to }) : actionFor(key, mayWrite);
      if (action) event.preventDefault();
      action?.();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [navigate, mayWrite]);
}

/** On a Cyrillic layout, a letter stands for the Latin one on the same key. */
function keyOf(event: KeyboardEvent) {
  if (/^\p{Script=Cyrillic}$/u.test(event.key)) return event.code.replace("Key", "").toLowerCase();
  return event.key?.toLowerCase();
}

function isTyping({ target }: KeyboardEvent) {
  return (
    target instanceof Element &&
    !!target.closest("input:not([type=checkbox]), textarea, select, [role=dialog], [role=menu]")
  );
}

function actionFor(key: string, mayWrite: boolean): (() => void) | undefined {
  const control = /^[a-z]$/.test(key) && document.querySelector<HTMLElement>(`main [aria-keyshortcuts="${key}"]`);
  if (control) return () => (control.matches("input, textarea") ? control.focus() : control.click());
  if (key === "c" && mayWrite) return () => newTask();
  return { "/": openPalette, "?": showShortcuts, j: () => step(1), k: () => step(-1) }[key];
}

function step(by: number) {
  const stops = [...document.querySelectorAll<HTMLElement>("main [data-stop]")];
  stops[stops.indexOf(document.activeElement as HTMLElement) + by]?.focus();
}

const command = /Mac|iP/.test(navigator.userAgent) ? "⌘" : "Ctrl";
const groups: [title: string, [name: string, ...keys: string[]][]][] = [
  [
    t("Anywhere"),
    [
      [t("Search and commands"), command, "K"],
      [t("New task"), "C"],
      [t("Next or previous item"), "J", "K"],
      [t("Filter"), "F"],
      [t("Submit a form"), command, "↵"],
      [t("Keyboard shortcuts"), "?"],
    ],
  ],
  [t("Go to"), places.map((place) => [place.name, "G", place.key.toUpperCase()])],
  [
    t("On a task"),
    [
      [t("Status"), "S"],
      [t("Priority"), "P"],
      [t("Assignee"), "A"],
      [t("Edit"), "E"],
      [t("Message"), "M"],
      [t("Review"), "R"],
    ],
  ],
];

export const showShortcuts = () => openDialog(<Shortcuts />);

function Shortcuts() {
  const [mayWrite, mayTalk] = [useMayIn(undefined, "create_task"), useMayIn(undefined, "talk")];
  const [mayTake, mayAssign] = [useMay("task.take"), useMay("task.assign")];
  const useless = [
    !mayWrite && [t("New task"), t("Priority"), t("Edit")],
    !mayTalk && t("Message"),
    !mayTake && t("Status"),
    !mayAssign && t("Assignee"),
  ].flat();
  return (
    <Dialog title={t("Keyboard shortcuts")} shape="wide">
      <div tabIndex={0} className="gap-10 sm:columns-2">
        {groups.map(([title, shortcuts]) => (
          <section key={title} className="mb-4 break-inside-avoid">
            <h3 className="mb-1 text-xs font-medium text-muted">{title}</h3>
            {shortcuts
              .filter(([name]) => !useless.includes(name))
              .map(([name, ...keys]) => (
                <p key={name} className="flex h-7.5 items-center gap-1">
                  <span className="flex-1">{name}</span>
                  {keys.map((key) => (
                    <kbd
                      key={key}
                      className="min-w-5.5 rounded border bg-sunken px-1 text-center font-sans text-xs leading-5 text-muted"
                    >
                      {key}
                    </kbd>
                  ))}
                </p>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
