import { t } from "@/i18n";
import type { Input, Operation, Output, Schemas } from "./types";

type Code = Schemas["Error"]["code"] | "offline";

/** The server's refusal, or a failure to reach it. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    detail: string,
    readonly retryAfter = 0,
  ) {
    super(detail);
  }

  static offline() {
    return new Refusal("offline", t("The server cannot be reached. Check the connection and try again."));
  }

  /** Reads a problem document. Anything else came from a proxy in front of an absent server. */
  static parse(status: number, body: string) {
    try {
      const problem = JSON.parse(body) as Schemas["Error"];
      if (problem.code) return new Refusal(problem.code, problem.detail, problem.retry_after);
    } catch {
      // Not JSON: judged by its status below.
    }
    return status === 413 ? new Refusal("too_large", "") : Refusal.offline();
  }
}

export const refused = (error: unknown, ...codes: Code[]) => error instanceof Refusal && codes.includes(error.code);

/** Performs an operation as the signed-in person. */
export function call<O extends Operation>(operation: O, input: Input<O>) {
  return post<Output<O>>(`/api/v1/${operation}`, input);
}

/** Posts a file as it is, and anything else as JSON. */
export async function post<T>(path: string, input: unknown): Promise<T> {
  const [type, content] =
    input instanceof Blob ? ["application/octet-stream", input] : ["application/json", JSON.stringify(input)];
  const response = await fetch(path, { method: "POST", headers: { "Content-Type": type }, body: content }).catch(() => {
    throw Refusal.offline();
  });
  const body = await response.text();
  if (!response.ok) throw Refusal.parse(response.status, body);
  return JSON.parse(body || "{}") as T;
}

/** Repeats a call that the rate limit turned away, for actions that make many. */
export async function patiently<T>(action: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "rate_limited") throw error;
      await new Promise((resume) => setTimeout(resume, Math.max(error.retryAfter, 1) * 1000));
    }
  }
}

const summaries: Partial<Record<Code, string>> = {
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
