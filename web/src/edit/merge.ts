import { diffArrays } from "diff";

/** The lines of the base from `start` up to `end` give way to `lines`. */
interface Splice {
  start: number;
  end: number;
  lines: string[];
}

/** The differences between two texts by lines, or nothing if finding them would stall the page. */
export const compareLines = (before: string, after: string) =>
  diffArrays(before.split("\n"), after.split("\n"), { maxEditLength: 2000 });

function splices(base: string, edited: string) {
  const parts = compareLines(base, edited);
  if (!parts) return undefined;
  const found: Splice[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const [last, end] = [found.at(-1), added ? at : at + value.length];
    const lines = added ? value : [];
    if (added || removed) {
      if (last?.end === at) Object.assign(last, { end, lines: [...last.lines, ...lines] });
      else found.push({ start: at, end, lines });
    }
    at = end;
  }
  return found;
}

/** Both edits of a text at once, unless they touch the same line. Where both add lines, theirs come first. */
export function merge(base: string, theirs: string, mine: string): string | undefined {
  const [a, b] = [splices(base, theirs), splices(base, mine)];
  if (!a || !b) return undefined;
  const shared = new Set(a.map((splice) => JSON.stringify(splice)));
  const all = [...a, ...b.filter((splice) => !shared.has(JSON.stringify(splice)))];
  const old = base.split("\n");
  const pieces: string[][] = [];
  let at = 0;
  for (const { start, end, lines } of all.sort((x, y) => x.start - y.start || x.end - y.end)) {
    if (start < at) return undefined;
    pieces.push(old.slice(at, start), lines);
    at = end;
  }
  return [...pieces, old.slice(at)].flat().join("\n");
}

/** What either has added to a list, without what either has removed. Anything but lists has no such middle. */
export function mergeLists(base: unknown, theirs: unknown, mine: unknown): unknown[] | undefined {
  if (!Array.isArray(base) || !Array.isArray(theirs) || !Array.isArray(mine)) return undefined;
  const kept = (name: unknown) => !base.includes(name) || (theirs.includes(name) && mine.includes(name));
  return [...new Set<unknown>(theirs.concat(mine))].filter(kept);
}
