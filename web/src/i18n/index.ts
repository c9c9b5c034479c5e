import { stored } from "@/store";
import type ru from "./ru.json";

export type Language = "en" | "ru";
/** The English wording is the key, so a phrase without a translation does not compile. */
export type Phrase = keyof typeof ru;
export type Values = Record<string, string | number | undefined>;

export const chosenLanguage = stored<Language>("language");
const preferred = navigator.languages.find((tag) => /^(en|ru)\b/.test(tag)) ?? "en";
export const language: Language = chosenLanguage.get() ?? (preferred.startsWith("ru") ? "ru" : "en");
/** The language with the browser's region, which decides how dates look. */
export const locale = preferred.startsWith(language) ? preferred : language;

const dictionary = language === "ru" ? (await import("./ru.json")).default : undefined;
document.documentElement.lang = language;

/** Modules translate as they load, so another language takes a reload. */
export function chooseLanguage(next: Language | undefined) {
  chosenLanguage.set(next);
  location.reload();
}

/**
 * Translates a phrase. "{name}" takes a value, "|" separates plural forms, chosen
 * by `count`, and "#note" at the end tells apart two meanings of one English word.
 */
export function t(phrase: Phrase, values: Values = {}): string {
  return fill(dictionary?.[phrase] ?? phrase.replace(/#\w+$/, ""), values, language);
}

const pluralForms = { en: ["one", "other"], ru: ["one", "few", "many"] };

export function fill(wording: string, values: Values, inLanguage: Language): string {
  const forms = wording.split("|");
  const category = forms.length > 1 ? new Intl.PluralRules(inLanguage).select(Number(values.count)) : "one";
  const form = forms.at(pluralForms[inLanguage].indexOf(category)) ?? wording;
  return form.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name] ?? ""));
}
