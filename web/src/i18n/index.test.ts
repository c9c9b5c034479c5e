import { expect, test } from "vitest";
import { fill, t } from ".";
import ru from "./ru.json";

test("plural forms follow the language", () => {
  const files = (count: number) => fill(ru["{count} file|{count} files"], { count }, "ru");
  expect([1, 2, 5, 11, 21, 0].map(files)).toEqual([
    "1 файл",
    "2 файла",
    "5 файлов",
    "11 файлов",
    "21 файл",
    "0 файлов",
  ]);
  expect([1, 21].map((count) => t("{count} file|{count} files", { count }))).toEqual(["1 file", "21 files"]);
});

test("a value stays text, and a note on meaning is not shown", () => {
  expect(t("Remove {name}", { name: "$& {name} a|b" })).toBe("Remove $& {name} a|b");
  expect(t("Review#verb")).toBe("Review");
});

test("each translation has its phrase's values, and all three plural forms", () => {
  const names = (text: string) => new Set(text.match(/\{\w+\}/g));
  for (const [phrase, translation] of Object.entries(ru)) {
    expect(names(translation), phrase).toEqual(names(phrase));
    expect(translation.split("|"), phrase).toHaveLength(phrase.includes("|") ? 3 : 1);
  }
});

test("every translation is used", () => {
  const sources = import.meta.glob<string>(["../**/*.{ts,tsx}", "!../**/*.test.*"], {
    query: "?raw",
    import: "default",
    eager: true,
  });
  const code = Object.values(sources).join("\n");
  expect(Object.keys(ru).filter((phrase) => !code.includes(JSON.stringify(phrase)))).toEqual([]);
});
