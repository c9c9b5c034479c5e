import type { BoardEvent } from "@/api/types";
import { t } from "@/i18n";
import { longDay } from "@/i18n/format";
import { aimsInto } from "@/ui/steady/aim";
import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { useCallback, useDeferredValue, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Feed } from "./feed";
import { FeedItem } from "./item";

interface Props {
  feed: Feed;
  /** The event that a link points to. */
  at?: number;
  firstUnread?: number;
  /** Whether to open at the first unread message rather than at the latest. */
  catchUp: boolean;
  /** Hears of the latest event in view, and whether that is the latest of all. */
  onSee: (seq: number, atEnd: boolean) => void;
  onReply: (event: BoardEvent) => void;
}

/** The feed, which stays at its end as events arrive, and loads more near either end. */
export function History({ feed, at, firstUnread, catchUp, onSee, onReply }: Props) {
  const { events, hasLater, loadMore: loadEarlier, loadLater } = feed;
  // The last page is no arrival, and must not pull the reader past it.
  const following = !useDeferredValue(hasLater);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: events.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => events[index]?.seq ?? index, [events]),
    estimateSize: (index) => (events[index]?.type === "message" ? 62 : 28),
    overscan: 10,
    anchorTo: "end",
    followOnAppend: following && !aimsInto(scroller.current),
    scrollEndThreshold: 120,
    paddingStart: 8,
    useFlushSync: false,
  });

  const [placed, setPlaced] = useState(false);
  const unread = events.find((event) => !!firstUnread && event.seq >= firstUnread && event.type === "message");
  useLayoutEffect(() => {
    if (placed || events.length === 0) return;
    const index = events.findIndex((event) => (at ? event.seq >= at : catchUp && event === unread));
    if (index < 0) virtualizer.scrollToEnd();
    else virtualizer.scrollToIndex(index, { align: at ? "center" : "start" });
    setPlaced(true);
  }, [placed, events, at, catchUp, unread, virtualizer]);

  const rows = virtualizer.getVirtualItems();
  const lastInView = placed ? virtualizer.range?.endIndex : undefined;
  const seen = lastInView === undefined ? undefined : events[lastInView]?.seq;
  // What has just arrived is out of view for a moment, until the feed has followed it.
  const atEnd = !hasLater && events.length - (lastInView ?? 0) <= 3;
  useEffect(() => void (seen && onSee(seen, atEnd)), [seen, atEnd, onSee]);

  const nearEnd = events.length - (lastInView ?? 0) < 30;
  useEffect(() => void (nearEnd && loadLater?.()), [nearEnd, loadLater]);

  const nearTop = events.length === 0 || (placed && rows[0]?.index === 0);
  useEffect(() => {
    if (!nearTop) return;
    // The first rows are also drawn for a moment before the jump to the end.
    const timer = setTimeout(() => loadEarlier?.(), 150);
    return () => clearTimeout(timer);
  }, [nearTop, loadEarlier]);

  return (
    <div
      ref={scroller}
      role="log"
      aria-label={t("Chat")}
      aria-live="off"
      tabIndex={0}
      className="flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
    >
      <div
        className="relative mx-auto mt-auto w-full max-w-224 shrink-0"
        style={{ height: virtualizer.getTotalSize() }}
      >
        {rows.map(({ key, index, start }) => {
          const [event, previous] = [events[index], events[index - 1]];
          if (!event) return null;
          return (
            <div
              key={key}
              data-index={index}
              ref={virtualizer.measureElement}
              className="absolute inset-x-0 px-2 md:px-4"
              style={{ top: start }}
            >
              {(!previous || longDay(previous.at) !== longDay(event.at)) && (
                <Divider text={longDay(event.at)} className="text-muted" />
              )}
              {event === unread && <Divider text={t("New messages")} className="text-accent" />}
              <div className={clsx(event.seq === at && "rounded-lg bg-accent/10")}>
                <FeedItem event={event} onReply={onReply} />
              </div>
            </div>
          );
        })}
      </div>
    </div>
  );
}

function Divider({ text, className }: { text: string; className: string }) {
  const line = <span className="h-px flex-1 bg-current opacity-20" />;
  return (
    <p className={`flex items-center gap-3 p-2 text-xs font-medium ${className}`}>
      {line}
      {text}
      {line}
    </p>
  );
}
