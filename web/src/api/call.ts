import { store } from "@/store";
import { withKey } from "./keys";
import { setsState } from "./repeats";
import type { Input, Operation, Output, Schemas } from "./types";

type Code = Schemas["Error"]["code"] | "offline";

/** The latest refusal of a read, a write or an upload. */
export const lastRefusal = store<Refusal | undefined>(undefined);

/** The server's refusal, or a failure to reach it. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    detail: string,
    readonly retryAfter = 0,
    readonly wording: Pick<Schemas["Error"], "key" | "args"> = {},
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
      if (problem.code) {
        const refusal = new Refusal(problem.code, problem.detail, problem.retry_after, problem);
        lastRefusal.set(refusal);
        return refusal;
      }
    } catch {
      // Not JSON: judged by its status below.
    }
    return status === 413 ? new Refusal("too_large", "") : Refusal.offline();
  }
}

export const refused = (error: unknown, ...codes: Code[]) => error instanceof Refusal && codes.includes(error.code);

/** Performs an operation as the signed-in person. A write that sends a draft names it, so that a retry is known for one even after a reload. */
export function call<O extends Operation>(operation: O, input: Input<O>, draft?: string) {
  const path = `/api/v1/${operation}`;
  if (operation === "task.get") return wholeTask(path, input) as Promise<Output<O>>;
  return post<Output<O>>(path, input, draft, setsState(operation, input));
}

/** Joins the parts in which a very large task comes. Each holds older reviews than the one before. */
async function wholeTask(path: string, input: unknown) {
  const task = await post<Schemas["TaskDetail"]>(path, input);
  while (task.next_cursor) {
    const part = await post<typeof task>(path, { task: task.key, cursor: task.next_cursor });
    task.children = task.children.concat(part.children);
    task.checks = task.checks.concat(part.checks);
    task.submitted = task.submitted.concat(part.submitted);
    task.reviews = part.reviews.concat(task.reviews);
    task.next_cursor = part.next_cursor;
  }
  return task;
}

/** Posts a file as it is, and anything else as JSON. */
export function post<T>(path: string, input: unknown, draft?: string, anew?: boolean): Promise<T> {
  const [type, content] =
    input instanceof Blob ? ["application/octet-stream", input] : ["application/json", JSON.stringify(input)];
  async function send(key?: string) {
    const headers = {
      "Content-Type": type,
      "Accept-Language": document.documentElement.lang,
      ...(key && { "Idempotency-Key": key }),
    };
    const lost = () => Promise.reject(Refusal.offline());
    const response = await fetch(path, { method: "POST", headers, body: content }).catch(lost);
    const body = await response.text().catch(lost);
    if (!response.ok) throw Refusal.parse(response.status, body);
    return JSON.parse(body || "{}") as T;
  }
  // Signing in takes no key, and a password must not be remembered with one.
  return path.startsWith("/auth/") ? send() : withKey({ path, content, draft, anew }, send);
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
