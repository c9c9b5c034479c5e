import { useMe } from "@/api/team";
import type { Schemas } from "@/api/types";
import { reread, stored, useStored } from "@/store";

/** The last time that a member stayed away from this browser. */
interface Absence {
  /** When it began. A browser that is new to the member does not know. */
  since?: string;
  /** The report has not been opened since it ended. */
  unread: boolean;
}

const shortestAbsence = 3_600_000;
const precision = 60_000;

const absenceKey = (member: string) => `absence.${member}`;

export const useAbsence = () => useStored<Absence>(absenceKey(useMe().name))[0];

/** Notes when the member is here, until the returned function is called. A tab that is merely open all night is no presence. */
export function watchPresence(member: string) {
  const key = `seen.${member}`;
  function note() {
    // Another tab may have seen the member since.
    const [seen, now] = [reread<number>(key), Date.now()];
    if (seen === undefined || now - seen >= shortestAbsence) {
      stored<Absence>(absenceKey(member)).set({ since: seen ? new Date(seen).toISOString() : undefined, unread: true });
    } else {
      reread(absenceKey(member));
    }
    if (seen === undefined || Math.abs(now - seen) >= precision) stored<number>(key).set(now);
  }
  note();
  const watching = new AbortController();
  for (const sign of ["pointerdown", "keydown", "focus"]) addEventListener(sign, note, { signal: watching.signal });
  return () => watching.abort();
}

export function markRead(member: string) {
  const absence = stored<Absence>(absenceKey(member));
  absence.set({ ...absence.get(), unread: false });
}

/** Whether a report is worth opening on. What is stuck is no news to someone who comes for the first time. */
export function hasNews(
  { needs_you, merged, finished, failed, stuck, cost_usd }: Schemas["Report"],
  { since }: Absence,
) {
  return (
    [needs_you, merged, finished, failed].some(({ count }) => count > 0) || cost_usd > 0 || (!!since && stuck.count > 0)
  );
}
