import { language } from ".";

/** The server's catalogue: for each key, its plural forms or only "other". */
export type Catalogue = Record<string, Record<string, string | undefined> | undefined>;

/** A key and its values. A value "reason" that is itself a wording has "reason:key" and "reason.…" beside it. */
export interface Wording {
  key: string;
  args?: Record<string, string>;
}

/** The same bound as the server's, since a runner chooses its own wordings. */
const maxDepth = 8;

/** Words a wording, or returns undefined if the catalogue lacks it or it lacks a value. */
export function render(catalogue: Catalogue, inLanguage: string, wording: Wording, depth = 0): string | undefined {
  const args = new Map(Object.entries(wording.args ?? {}));
  const value = (name: string) => {
    const key = args.get(`${name}:key`);
    if (!key || depth >= maxDepth) return args.get(name);
    const inner = [...args].filter(([path]) => path.startsWith(`${name}.`));
    const innerArgs = Object.fromEntries(inner.map(([path, text]) => [path.slice(name.length + 1), text]));
    return render(catalogue, inLanguage, { key, args: innerArgs }, depth + 1) ?? args.get(name);
  };
  if (wording.key === "plain") return args.get("text");
  if (wording.key === "join") {
    const parts = [];
    for (let at = 1; args.has(String(at)); at++) parts.push(value(String(at)));
    return parts.join(args.get("with") ?? "");
  }
  const forms = catalogue[wording.key];
  const form = forms?.[new Intl.PluralRules(inLanguage).select(Number(args.get("count")))] ?? forms?.other;
  const placeholder = /\{\{\.(\w+)\}\}/g;
  if (!form || [...form.matchAll(placeholder)].some(([, name = ""]) => !args.has(name))) return undefined;
  return form.replace(placeholder, (_, name: string) => value(name) ?? "").trim();
}

// Without the catalogue everything is still readable, in the server's English.
const catalogue = await fetch(`/api/v1/wordings/${language}.json`)
  .then((response) => (response.ok ? (response.json() as Promise<Catalogue>) : {}))
  .catch((): Catalogue => ({}));

/** The tracker's own words in the reader's language, or else the text that stands beside them. */
export const worded = (wording: Wording | undefined, text = "") =>
  (wording && render(catalogue, language, wording)) || text;
