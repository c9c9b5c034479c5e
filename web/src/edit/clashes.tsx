import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Note } from "@/ui/status";
import { useMemo, type MouseEvent } from "react";
import { flushSync } from "react-dom";
import type { Changed } from "./changes";
import { Difference } from "./difference";
import { merge, mergeLists } from "./merge";

interface Props {
  clashes: Changed[];
  settle: (clash: Changed, value: unknown) => void;
}

/** What others have put in the fields that are being edited. */
export function Clashes({ clashes, settle }: Props) {
  return (
    <Note tone="warn">
      <div role="alert" className="flex max-h-[50dvh] flex-col gap-3 overflow-y-auto">
        {clashes.map((clash) => (
          <Clash key={clash.name} clash={clash} onSettle={(value) => settle(clash, value)} />
        ))}
      </div>
    </Note>
  );
}

function Clash({ clash, onSettle }: { clash: Changed; onSettle: (value: unknown) => void }) {
  const { field, base, mine, theirs } = clash;
  const [before, now] = [field.say?.(base) ?? say(base), field.say?.(theirs) ?? say(theirs)];
  const long = typeof mine === "string" && `${before}${now}${mine}`.includes("\n");
  const both = useMemo(
    () => (long ? merge(before, now, mine) : mergeLists(base, theirs, mine)),
    [long, before, now, base, theirs, mine],
  );
  // The form goes only if this was its last clash.
  function replace({ currentTarget: { form } }: MouseEvent<HTMLButtonElement>) {
    flushSync(() => onSettle(mine));
    form?.requestSubmit();
  }
  return (
    <div className="flex flex-col gap-2 [&_.output]:max-h-[30dvh] [&_.output]:overflow-y-auto">
      <p>{t("Someone changed “{field}” while you were editing. It now reads:", { field: field.label })}</p>
      <Difference before={long ? before : ""} after={now} brief />
      {/* On the left, so that none appears under a pointer that was on its way to Save. */}
      <div className="flex flex-wrap gap-2 text-ink">
        {both !== undefined && <Button onClick={() => onSettle(both)}>{t("Keep both")}</Button>}
        <Button onClick={() => onSettle(theirs)}>{t("Take theirs")}</Button>
        <Button look="danger" onClick={replace}>
          {t("Replace with mine")}
        </Button>
      </div>
    </div>
  );
}

function say(value: unknown): string {
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  if (typeof value === "string" || typeof value === "number") return String(value);
  return Object.values(value ?? {})
    .map(say)
    .filter(Boolean)
    .join(", ");
}
