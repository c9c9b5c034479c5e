import { Refusal } from "@/api/call";
import { t } from ".";

/** Words for a person. The server's own come in their language. */
export function explain(error: unknown): string {
  if (!(error instanceof Refusal)) return error instanceof Error ? error.message : String(error);
  if (error.message) return error.message;
  // With no words, the answer came from a proxy, or none came.
  return error.code === "too_large"
    ? t("This is too large.")
    : t("The server cannot be reached. Check the connection and try again.");
}
