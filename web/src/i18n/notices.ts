import { t, type Values } from ".";

interface Worded {
  text?: string;
  code?: string;
  args?: Record<string, string>;
}

const wordings: Record<string, ((args: Values) => string) | undefined> = {
  callback_failed: (args) => t("The callback of {member} to {host} was given up: {error}", args),
};

/** The tracker's own words in the reader's language. A code that is not known here keeps the server's text. */
export function noticeText({ text = "", code = "", args = {} }: Worded): string {
  return wordings[code]?.(args) ?? text;
}

const options: Record<string, string | undefined> = {};

/** An answer that the tracker itself offers. */
export const optionText = (option: string) => options[option] ?? option;
