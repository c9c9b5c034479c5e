import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { clsx } from "clsx";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";

const tones = {
  plain: "bg-hover text-muted",
  accent: "bg-accent/10 text-accent",
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
};
export type Tone = keyof typeof tones;

interface Toned {
  tone?: Tone;
  children: ReactNode;
}

export function Badge({ tone = "plain", children }: Toned) {
  return (
    <span
      className={clsx(
        "inline-flex h-5 max-w-full shrink-0 items-center gap-1.5 overflow-hidden rounded-full px-2 text-xs font-medium whitespace-nowrap",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}

export function Note({ tone = "plain", children }: Toned) {
  return (
    <div
      role={tone === "bad" ? "alert" : undefined}
      className={clsx("rounded-md px-3 py-2 wrap-anywhere", tones[tone])}
    >
      {children}
    </div>
  );
}

/** A warning across the top of every page. */
export function Banner({ children }: { children: ReactNode }) {
  return (
    <div
      role="status"
      className="flex min-h-10 shrink-0 items-center justify-center gap-2 border-b bg-warn/10 px-4 py-1 text-warn"
    >
      {children}
    </div>
  );
}

/** Marks something that is happening this second. */
export const Pulse = () => <span className="size-1.5 shrink-0 animate-pulse rounded-full bg-current" />;

export function Progress({ label, share }: { label: string; share: number }) {
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.round(share * 100)}
      className="h-1.5 w-20 shrink-0 overflow-hidden rounded-full bg-line"
    >
      <div className="h-full rounded-full bg-brand transition-[width]" style={{ width: `${share * 100}%` }} />
    </div>
  );
}

/** An empty screen, which says what to do next. */
export function Empty({
  icon: Icon,
  title,
  text,
  children,
}: {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ReactNode;
}) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-6 py-14 text-center">
      <span className="card mb-4 grid size-11 place-items-center rounded-xl text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="text-[0.9375rem] font-semibold">{title}</h2>
      <p className="mt-1 wrap-anywhere text-muted">{text}</p>
      {children && <div className="mt-5 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

/** Stands in for a read that has not answered, or has failed. */
export function Pending({ error, refetch }: { error?: unknown; refetch?: () => unknown }) {
  if (error) {
    return (
      <Empty icon={CircleAlert} title={t("This could not be loaded")} text={explain(error)}>
        <Button onClick={() => (refetch ? void refetch() : location.reload())}>{t("Try again")}</Button>
      </Empty>
    );
  }
  return (
    <div
      role="progressbar"
      aria-label={t("Loading")}
      className="m-auto p-10 text-muted transition-opacity delay-300 starting:opacity-0"
    >
      <LoaderCircle className="mx-auto animate-spin" />
    </div>
  );
}
