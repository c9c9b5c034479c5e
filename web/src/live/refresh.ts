import { cache } from "@/api/query";
import type { Input, Operation } from "@/api/types";
import type { Query } from "@tanstack/react-query";

const pause = 250;
const due = new Set<Query>();
let timer: number | undefined;
let writes = 0;

/** Reads an operation's cached answers again, soon. A burst of calls costs one read. */
export function refresh<O extends Operation>(operation: O, matches: (input: Input<O>) => boolean = () => true) {
  for (const query of cache.getQueryCache().findAll({ queryKey: [operation] })) {
    if (matches(query.queryKey[1] as Input<O>)) refreshQuery(query);
  }
}

export function refreshQuery(query: Query) {
  due.add(query);
  timer ??= window.setTimeout(flush, pause);
}

/** Holds reads back until a write is answered, since their answers would contradict the screen for a moment. */
export function whileWriting<T>(write: Promise<T>): Promise<T> {
  writes++;
  return write.finally(() => writes--);
}

function flush() {
  timer = undefined;
  for (const query of [...due]) {
    due.delete(query);
    // A read under way may have begun before the change, so another must follow it.
    if (writes > 0 || query.state.fetchStatus === "fetching") refreshQuery(query);
    else void cache.invalidateQueries({ queryKey: query.queryKey, exact: true });
  }
}
