import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { clsx } from "clsx";
import { createContext, use, useLayoutEffect, useState, type ReactNode } from "react";
import { Button } from "./button";
import { Note } from "./status";

/** What a form holds, by the names of its fields. */
export class Entries {
  constructor(private readonly data: FormData) {}

  exact(name: string) {
    const value = this.data.get(name);
    return typeof value === "string" ? value : "";
  }
  text(name: string) {
    return this.exact(name).trim();
  }
  number(name: string) {
    return this.text(name) ? Number(this.text(name)) : null;
  }
  list(name: string) {
    return [
      ...new Set(
        this.text(name)
          .split(/\s*,\s*/)
          .filter(Boolean),
      ),
    ];
  }
  ticked(name: string) {
    return this.data.has(name);
  }
  all(name: string) {
    return this.data.getAll(name).filter((value) => typeof value === "string");
  }
}

interface Props {
  submit: string;
  onSubmit: (entries: Entries) => Promise<unknown>;
  onCancel?: () => void;
  /** Shown beside the buttons. */
  aside?: ReactNode;
  /** Why it cannot be sent now. Like a refusal, it stays in view however long the form is. */
  warning?: ReactNode;
  onFocus?: () => void;
  wide?: boolean;
  disabled?: boolean;
  children?: ReactNode;
}

const HoldContext = createContext<((change: (holds: number) => number) => void) | undefined>(undefined);

/** Keeps the form around it from being sent, while its reader lacks something that they must see first. */
export function useHoldForm(held: boolean) {
  const count = use(HoldContext);
  useLayoutEffect(() => {
    if (!held) return;
    count?.((holds) => holds + 1);
    return () => count?.((holds) => holds - 1);
  }, [held, count]);
}

/** A form that keeps what was typed, and shows the reason, when the server refuses it. */
export function Form({ submit, onSubmit, onCancel, onFocus, aside, warning, wide, children, ...props }: Props) {
  const [holds, setHolds] = useState(0);
  const disabled = props.disabled || holds > 0;
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  // The warning says more than the refusal that brought it, and that must not outlast it.
  if (warning && failure) setFailure("");

  function send(form: HTMLFormElement) {
    if (busy || disabled) return;
    setBusy(true);
    setFailure("");
    onSubmit(new Entries(new FormData(form)))
      .catch((error: unknown) => setFailure(explain(error)))
      .finally(() => setBusy(false));
  }

  return (
    <form
      className="flex min-w-0 flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        send(event.currentTarget);
      }}
      onFocus={onFocus}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }
      }}
    >
      <HoldContext value={setHolds}>{children}</HoldContext>
      <div
        className={clsx(
          "flex flex-col gap-4",
          (warning || failure) && "sticky bottom-0 z-3 -m-2 rounded-lg bg-raised p-2",
        )}
      >
        {warning}
        {failure && <Note tone="bad">{failure}</Note>}
        <div className="flex flex-wrap items-center justify-end gap-2">
          {aside && <div className="mr-auto flex items-center gap-2 max-sm:w-full">{aside}</div>}
          {onCancel && (
            <Button look="ghost" onClick={onCancel}>
              {t("Cancel")}
            </Button>
          )}
          <Button type="submit" look="primary" busy={busy} disabled={disabled} className={clsx(wide && "h-9! w-full")}>
            {submit}
          </Button>
        </div>
      </div>
    </form>
  );
}
