import { Refusal } from "@/api/call";
import { t } from ".";

const summaries: Partial<Record<Refusal["code"], string>> = {
  offline: t("The server cannot be reached. Check the connection and try again."),
  invalid: t("Check what you entered."),
  unauthenticated: t("Sign in again."),
  forbidden: t("You may not do this."),
  not_found: t("Not found."),
  conflict: t("This is not possible right now."),
  lease_lost: t("That run has ended."),
  too_large: t("This is too large."),
  rate_limited: t("Too many attempts. Wait a little."),
  unavailable: t("The database is away. Try again."),
};

/** Words for a person: a summary in their language, then the server's own detail. */
export function explain(error: unknown): string {
  if (!(error instanceof Refusal)) return error instanceof Error ? error.message : String(error);
  const detail = error.message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return [summaries[error.code], detail].filter(Boolean).join(" ");
}
