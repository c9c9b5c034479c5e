import type { Entry } from "@/api/types";

/** Joins neighbouring pieces of text, and folds each tool call's updates into its first entry. */
export function foldEntries(entries: Entry[]): Entry[] {
  const steps: Entry[] = [];
  const tools = new Map<string, Entry>();
  for (const entry of entries) {
    const last = steps.at(-1);
    const tool = entry.kind === "tool" && entry.id ? tools.get(entry.id) : undefined;
    if (tool) {
      for (const field of ["text", "status", "input", "output"] as const) tool[field] = entry[field] || tool[field];
    } else if (last?.kind === entry.kind && (entry.kind === "text" || entry.kind === "thought")) {
      last.text = (last.text ?? "") + (entry.text ?? "");
    } else {
      const step = { ...entry };
      steps.push(step);
      if (step.kind === "tool" && step.id) tools.set(step.id, step);
    }
  }
  return steps;
}
