import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { clsx } from "clsx";
import { useState, type ReactNode } from "react";
import { Button } from "./button";
import { Note } from "./status";
import { announce } from "./toast";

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
  wide?: boolean;
  disabled?: boolean;
  children?: ReactNode;
}

/** A form that keeps what was typed, and shows the reason, when the server refuses it. */
export function Form({ submit, onSubmit, onCancel, aside, wide, disabled, children }: Props) {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");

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
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }
      }}
    >
      {children}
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
    </form>
  );
}

/** A form of settings, which stays on the page and says when it has saved. */
export function SaveForm({ onSubmit, ...form }: Omit<Props, "submit">) {
  return (
    <Form {...form} submit={t("Save")} onSubmit={(entries) => onSubmit(entries).then(() => announce(t("Saved")))} />
  );
}
