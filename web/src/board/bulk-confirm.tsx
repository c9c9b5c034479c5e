import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { FormDialog } from "@/ui/dialog";
import { Note } from "@/ui/status";
import type { ReactNode } from "react";
import type { Plan } from "./bulk-plan";

/** Something that a bulk action does to some of its tasks beyond what its name says. */
export interface Effect {
  tasks: Task[];
  text: (count: number) => string;
}

interface Props {
  title: string;
  verb: string;
  plan: Plan;
  effects: Effect[];
  onConfirm: () => Promise<unknown>;
  children?: ReactNode;
}

const mostNamed = 20;

export function ConfirmBulk({ title, verb, plan: { changed, skipped }, effects, onConfirm, children }: Props) {
  return (
    <FormDialog
      title={changed.length > 0 ? title : t("None of these tasks can be changed")}
      submit={verb}
      disabled={changed.length === 0}
      onSubmit={onConfirm}
    >
      {changed.length > 0 && children}
      {effects.map(({ tasks, text }) => (
        <Note key={text(0)} tone="warn">
          <p>{text(tasks.length)}</p>
          <p className="text-xs">{named(tasks)}</p>
        </Note>
      ))}
      {skipped.length > 0 && (
        <div>
          <p className="font-medium">
            {t("{count} task will be skipped:|{count} tasks will be skipped:", { count: skipped.length })}
          </p>
          <ul className="mt-1 flex flex-col gap-1 wrap-anywhere text-muted">
            {skipped.slice(0, mostNamed).map(({ key, why }) => (
              <li key={key}>{why.includes(key) ? why : `${key}: ${why}`}</li>
            ))}
            {skipped.length > mostNamed && <li>{more(skipped)}</li>}
          </ul>
        </div>
      )}
    </FormDialog>
  );
}

const more = (all: unknown[]) => t("and {count} more", { count: all.length - mostNamed });

function named(tasks: Task[]) {
  const keys = tasks.slice(0, mostNamed).map((task) => task.key);
  return tasks.length > mostNamed ? `${keys.join(", ")} ${more(tasks)}` : keys.join(", ");
}
