import {
  hashKey,
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type QueryKey,
  type UseQueryOptions,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useEffect, useMemo, useSyncExternalStore } from "react";
import { call, lastRefusal, Refusal, refused } from "./call";
import { failures, watchFailures } from "./failures";
import { maxPage } from "./limits";
import type { Input, Item, ListOperation, Operation, Page } from "./types";

/** Reads are keyed [operation, input]. They never age: events say when to read again. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Infinity,
      networkMode: "always",
      retry: (tries, error) => tries < 5 && refused(error, "offline", "unavailable", "rate_limited"),
      retryDelay: (tries, error) => 1000 * ((error instanceof Refusal && error.retryAfter) || 2 ** tries / 2),
    },
  },
});

watchFailures(cache.getQueryCache());

// Reading the session again brings the sign-in form. That read is refused too, and must not restart itself.
lastRefusal.subscribe(() => {
  if (refused(lastRefusal.get(), "unauthenticated") && cache.getQueryData(["session"])) {
    void cache.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
  }
});

interface Options {
  enabled?: boolean;
  /** Keep showing the last answer while a changed input loads. */
  keep?: boolean;
  /** Read again whenever it is shown, for what no event announces. */
  fresh?: boolean;
}

/** Reads again now, with no wait for a retry that is due. */
export async function retryNow(hashes: string[]) {
  const filter = { predicate: ({ queryHash }: { queryHash: string }) => hashes.includes(queryHash) };
  await cache.cancelQueries(filter);
  await cache.refetchQueries(filter);
}

/** What a screen may show of a read. One that fails says so at once, and never passes off an earlier input's answer as its own. */
function useOutcome<T>(queryKey: QueryKey, query: UseQueryResult<T>, fresh?: boolean) {
  const hash = hashKey(queryKey);
  const failure = useSyncExternalStore(failures.subscribe, () => failures.get().get(hash)) ?? null;
  const data = failure && query.isPlaceholderData ? undefined : query.data;
  // An answer that is merely being renewed stays through the retries, under the shell's warning.
  const error = query.error ?? (data === undefined || fresh ? failure : null);
  return {
    data,
    error,
    /** The latest fault, even if an earlier answer still shows. */
    failure,
    /** The data answers an earlier input. */
    isKept: query.isPlaceholderData && !failure,
    isPending: data === undefined && !error,
    isLoading: query.isEnabled && data === undefined && !error,
    isEnabled: query.isEnabled,
    // A getter, so that only a screen that asks for this is drawn again whenever it changes.
    get isStale() {
      return query.isStale;
    },
    isFetchedAfterMount: query.isFetchedAfterMount,
    refetch: () => retryNow([hash]),
  };
}

/** For a read that is more than one operation with its input. */
export const useAnswer = <T>(options: UseQueryOptions<T>) =>
  useOutcome(options.queryKey, useQuery(options), options.staleTime === 0);

export function useRead<O extends Operation>(operation: O, input: Input<O>, { enabled, keep, fresh }: Options = {}) {
  return useAnswer({
    queryKey: [operation, input],
    queryFn: () => call(operation, input),
    placeholderData: keep ? keepPreviousData : undefined,
    staleTime: fresh ? 0 : Infinity,
    refetchOnWindowFocus: !!fresh,
    enabled,
  });
}

/** A list that loads a page at a time. */
export function usePages<O extends ListOperation>(
  operation: O,
  input: Input<O>,
  { enabled, keep, fresh }: Options = {},
) {
  const queryKey = [operation, input, "pages"];
  const query = useInfiniteQuery({
    queryKey,
    queryFn: async ({ pageParam }) =>
      (await call(operation, Object.assign({ cursor: pageParam }, input))) as Page<Item<O>>,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keep ? keepPreviousData : undefined,
    staleTime: fresh ? 0 : Infinity,
    refetchOnWindowFocus: !!fresh,
    enabled,
  });
  const { hasNextPage, isFetching, fetchNextPage } = query;
  const outcome = useOutcome(queryKey, query, fresh);
  const { data, error } = outcome;
  const items = useMemo(() => data?.pages.flatMap((page) => page.items) ?? [], [data]);
  const loadMore = useMemo(
    () => (hasNextPage && !isFetching && !error ? () => void fetchNextPage() : undefined),
    [hasNextPage, isFetching, error, fetchNextPage],
  );
  return Object.assign(outcome, { items, head: data?.pages[0]?.head, hasMore: hasNextPage, loadMore });
}

/** A list that is short by nature, loaded whole. */
export function useAll<O extends ListOperation>(operation: O, input: Input<O>, options?: Options) {
  const list = usePages(operation, Object.assign({ limit: maxPage }, input), options);
  const { loadMore } = list;
  useEffect(() => loadMore?.(), [loadMore]);
  return list;
}
