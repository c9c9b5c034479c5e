import { t } from ".";
import { worded, type Wording } from "./wordings";

interface Worded {
  text?: string;
  code?: string;
  args?: Record<string, string>;
  wording?: Wording;
}

/** What a notice, or an Ask from the tracker itself, says in the reader's language. */
export const noticeText = ({ text, code = "", args, wording }: Worded) =>
  worded(wording ?? { key: `notice.${code}`, args }, text);

const options: Record<string, string | undefined> = {
  allow: t("Allow"),
  cancel: t("Cancel task"),
  continue: t("Continue without it"),
  deny: t("Deny"),
  ok: t("Got it"),
  retry: t("Try again"),
  revert: t("Revert it"),
  skip: t("Skip"),
  wait: t("Keep waiting"),
  waive: t("Go on without CI"),
};

/** An answer that the tracker itself offers, for an Ask about `count` tasks. */
export const optionText = (option: string, count = 1) =>
  option === "cancel" && count > 1
    ? t("Cancel {count} task|Cancel {count} tasks", { count })
    : (options[option] ?? option);

/** Runners send a command or a diff as one Markdown code block. */
export const unfenced = (text: string) => /^(`{3,})(?:sh|diff)?\n([\s\S]*)\n\1$/.exec(text)?.[2] ?? text;
