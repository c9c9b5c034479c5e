import { store } from "@/store";
import type { Query, QueryCache } from "@tanstack/react-query";
import { refused } from "./call";

/**
 * Why each read on screen last failed, by its hash, from its first failed try until the server answers it. A query's own
 * error will not do: it comes only after the last retry, and each new try or event that touches the query clears it.
 */
export const failures = store<ReadonlyMap<string, Error>>(new Map());

export function watchFailures(queries: QueryCache) {
  queries.subscribe((event) => {
    const query = event.query as Query;
    if (event.type === "observerRemoved" && query.getObserversCount() === 0) note(query, undefined);
    if (event.type !== "updated") return;
    const { action } = event;
    if (action.type === "success" && !action.manual) note(query, undefined);
    // Waiting for one's turn is no failure.
    const failed = action.type === "error" || (action.type === "failed" && !refused(action.error, "rate_limited"));
    if (failed && query.getObserversCount() > 0) note(query, action.error as Error);
  });
}

function note({ queryHash }: Query, failure: Error | undefined) {
  const next = new Map(failures.get());
  if (failure) failures.set(next.set(queryHash, failure));
  else if (next.delete(queryHash)) failures.set(next);
}
