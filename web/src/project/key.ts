const cyrillic = "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЫЭЮЯ";
const latin = "ABVGDEEZZIYKLMNOPRSTUFHCCSSYEUA";

/** A project key from its name: the initials of several words, or the start of one. */
export function suggestKey(name: string): string {
  const spelled = [...name.toUpperCase()].map((letter) => latin[cyrillic.indexOf(letter)] ?? letter).join("");
  const words = spelled.replace(/[ЪЬ]/g, "").match(/[A-Z][A-Z0-9]*/g) ?? [];
  return (words.length > 1 ? words.map((word) => word[0]) : words).join("").slice(0, 3);
}
