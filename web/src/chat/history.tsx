import { useMe } from "@/api/team";
import type { BoardEvent } from "@/api/types";
import { t } from "@/i18n";
import { longDay } from "@/i18n/format";
import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { FeedItem } from "./item";

interface Props {
  events: BoardEvent[];
  hasEarlier: boolean;
  loadEarlier?: () => void;
  /** The event to open at, rather than the latest. */
  at?: number;
  readUpTo: number;
  onReply: (event: BoardEvent) => void;
}

/** The feed, which stays at its end as events arrive, and loads earlier ones near its top. */
export function History({ events, hasEarlier, loadEarlier, at, readUpTo, onReply }: Props) {
  const me = useMe().name;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: events.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => events[index]?.seq ?? index, [events]),
    estimateSize: (index) => (events[index]?.type === "message" ? 62 : 28),
    overscan: 10,
    anchorTo: "end",
    followOnAppend: true,
    scrollEndThreshold: 120,
    paddingStart: 8,
    useFlushSync: false,
  });

  const [placed, setPlaced] = useState(false);
  // A page of long messages is cut short, and may end before the one that is linked to.
  const seeking = !placed && hasEarlier && !!at && events.every((event) => event.seq > at);
  useLayoutEffect(() => {
    if (placed || seeking || events.length === 0) return;
    const index = events.findIndex((event) => event.seq === at);
    if (index < 0) virtualizer.scrollToEnd();
    else virtualizer.scrollToIndex(index, { align: "center" });
    setPlaced(true);
  }, [placed, seeking, events, at, virtualizer]);

  const rows = virtualizer.getVirtualItems();
  const nearTop = seeking || events.length === 0 || (placed && rows[0]?.index === 0);
  useEffect(() => {
    if (!nearTop) return;
    // The first rows are also drawn for a moment before the jump to the end.
    const timer = setTimeout(() => loadEarlier?.(), 150);
    return () => clearTimeout(timer);
  }, [nearTop, loadEarlier]);

  const firstUnread = events.find((event) => event.seq > readUpTo && event.type === "message" && event.actor !== me);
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
              {event === firstUnread && <Divider text={t("New messages")} className="text-accent" />}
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
