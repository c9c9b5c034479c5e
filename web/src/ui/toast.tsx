import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { store, useStore } from "@/store";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";

interface Toast {
  id: number;
  content: ReactNode;
  failure: boolean;
}

const toasts = store<Toast[]>([]);
let lastID = 0;

export const announce = (content: ReactNode) => show(content, false);
export const complain = (error: unknown) => show(explain(error), true);

function show(content: ReactNode, failure: boolean) {
  const id = ++lastID;
  toasts.set([...toasts.get().slice(-2), { id, content, failure }]);
  setTimeout(() => dismiss(id), failure ? 12_000 : 4000);
}

const dismiss = (id: number) => toasts.set(toasts.get().filter((toast) => toast.id !== id));

export function Toasts() {
  return (
    <div
      aria-live="polite"
      className="pointer-events-none fixed inset-x-4 bottom-16 z-60 flex flex-col items-center gap-2"
    >
      {useStore(toasts).map(({ id, content, failure }) => (
        <div
          key={id}
          role={failure ? "alert" : "status"}
          className="floating pointer-events-auto flex max-w-md gap-2.5 px-3 py-2.5"
        >
          {failure ? <CircleAlert className="mt-0.5 text-bad" /> : <CircleCheck className="mt-0.5 text-good" />}
          <div className="min-w-0 wrap-anywhere">{content}</div>
          <button
            type="button"
            aria-label={t("Dismiss")}
            className="mt-0.5 self-start text-muted"
            onClick={() => dismiss(id)}
          >
            <X />
          </button>
        </div>
      ))}
    </div>
  );
}
