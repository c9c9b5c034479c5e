import { keepPreviousData, QueryClient, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { call, lastRefusal, Refusal, refused } from "./call";
import { maxPage } from "./limits";
import type { Input, Item, ListOperation, Operation, Page } from "./types";

/** Reads are keyed [operation, input]. They never age: events say when to read again. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Infinity,
      networkMode: "always",
      retry: (failures, error) => failures < 5 && refused(error, "offline", "unavailable", "rate_limited"),
      retryDelay: (failures, error) => 1000 * ((error instanceof Refusal && error.retryAfter) || 2 ** failures / 2),
    },
  },
});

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

export function useRead<O extends Operation>(operation: O, input: Input<O>, { enabled, keep, fresh }: Options = {}) {
  return useQuery({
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
  const query = useInfiniteQuery({
    queryKey: [operation, input, "pages"],
    queryFn: async ({ pageParam }) =>
      (await call(operation, Object.assign({ cursor: pageParam }, input))) as Page<Item<O>>,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keep ? keepPreviousData : undefined,
    staleTime: fresh ? 0 : Infinity,
    refetchOnWindowFocus: !!fresh,
    enabled,
  });
  const { data, error, isPending, hasNextPage, isFetching, fetchNextPage, refetch } = query;
  const items = useMemo(() => data?.pages.flatMap((page) => page.items) ?? [], [data]);
  const loadMore = useMemo(
    () => (hasNextPage && !isFetching && !error ? () => void fetchNextPage() : undefined),
    [hasNextPage, isFetching, error, fetchNextPage],
  );
  const failure = error ?? query.failureReason;
  return {
    items,
    head: data?.pages[0]?.head,
    error,
    /** The latest fault, known while the read is still being tried again. */
    failure,
    /** The items answer an earlier input. */
    isKept: query.isPlaceholderData,
    isPending,
    refetch,
    hasMore: hasNextPage,
    loadMore,
  };
}

/** A list that is short by nature, loaded whole. */
export function useAll<O extends ListOperation>(operation: O, input: Input<O>, options?: Options) {
  const list = usePages(operation, Object.assign({ limit: maxPage }, input), options);
  const { loadMore } = list;
  useEffect(() => loadMore?.(), [loadMore]);
  return list;
}
