import { useWorkers } from "@/api/rights";
import type { Member } from "@/api/types";
import { t } from "@/i18n";
import { Avatar } from "@/ui/avatar";
import { useId, useState, type KeyboardEvent, type RefObject } from "react";
import { canWake, mentionAt } from "./wakes";

/** Completes @names in a text field. */
export function useMentions(
  field: RefObject<HTMLTextAreaElement | null>,
  team: Member[],
  project: string | undefined,
  onChange: (text: string) => void,
) {
  const id = useId();
  const workers = useWorkers();
  const [typed, setTyped] = useState<string>();
  const [index, setIndex] = useState(0);
  const offered =
    typed === undefined ? [] : team.filter((member) => member.name.startsWith(typed.toLowerCase())).slice(0, 6);
  const active = offered[index % offered.length];

  function look() {
    setTyped(field.current ? mentionAt(field.current.value, field.current.selectionEnd) : undefined);
    setIndex(0);
  }

  function complete({ name }: Member) {
    if (!field.current) return;
    const caret = field.current.selectionEnd;
    field.current.setRangeText(`${name} `, caret - (mentionAt(field.current.value, caret)?.length ?? 0), caret, "end");
    onChange(field.current.value);
    setTyped(undefined);
  }

  /** Reports whether the list used the key. */
  function press(event: KeyboardEvent): boolean {
    if (!active) return false;
    if (event.key === "ArrowDown") setIndex(index + 1);
    else if (event.key === "ArrowUp") setIndex(index + offered.length - 1);
    else if (event.key === "Enter" || event.key === "Tab") complete(active);
    else if (event.key === "Escape" || event.key.startsWith("Arrow")) setTyped(undefined);
    else return false;
    event.preventDefault();
    return true;
  }

  const list = active && (
    <ul id={id} role="listbox" aria-label={t("Team")} className="floating absolute bottom-full left-0 mb-1 w-72 p-1">
      {offered.map((member) => (
        <li
          key={member.name}
          id={`${id}-${member.name}`}
          role="option"
          aria-selected={member === active}
          data-selected={member === active}
          className="option hover:bg-hover"
          onMouseDown={(event) => {
            event.preventDefault();
            complete(member);
          }}
        >
          <Avatar name={member.name} presence />
          <span className="flex-1 truncate">{member.name}</span>
          {canWake(workers, member, project) && (
            <span className="text-xs text-muted">{availability(member) ?? t("will wake")}</span>
          )}
        </li>
      ))}
    </ul>
  );
  const aria = {
    "aria-autocomplete": "list" as const,
    "aria-controls": active && id,
    "aria-activedescendant": active && `${id}-${active.name}`,
  };
  return { list, aria, look, press, close: () => setTyped(undefined) };
}

/** Why an agent will not answer at once, if it will not. */
export function availability(member: Member) {
  if (member.paused) return t("Paused").toLowerCase();
  return member.online ? undefined : t("Offline").toLowerCase();
}
