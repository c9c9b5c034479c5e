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
    return new Refusal("offline", "");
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
