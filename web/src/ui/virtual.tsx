import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { useEffect, useRef, type ReactNode } from "react";
import { Seat, useSteady } from "./steady/list";

interface Props<T> {
  label: string;
  items: T[];
  keyOf: (item: T) => string | number;
  /** A row's usual height, in pixels. */
  estimate: number;
  /** Changes when the items are those of another filter. */
  subject?: string;
  loadMore?: () => void;
  className?: string;
  children: (item: T) => ReactNode;
}

/** A scrolling list that keeps only the rows in view in the DOM, and loads on near its end. */
export function VirtualList<T>({ label, items, keyOf, estimate, subject, loadMore, className, children }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const { ref, places, hovered } = useSteady(items, keyOf, subject);
  const virtualizer = useVirtualizer({
    count: places.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => places[index]?.key ?? index,
    estimateSize: () => estimate,
    overscan: 6,
    useFlushSync: false,
  });
  const rows = virtualizer.getVirtualItems();
  const nearEnd = (rows.at(-1)?.index ?? 0) >= places.length - 10;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  return (
    <div ref={scroller} className={clsx("min-h-0 flex-1 overflow-y-auto", className)}>
      <ul ref={ref} aria-label={label} className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ key, index, start }) => (
          <li
            key={key}
            data-index={index}
            aria-hidden={places[index]?.gone || undefined}
            ref={virtualizer.measureElement}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            <Seat gone={!!places[index]?.gone} hovered={hovered}>
              {children(places[index]?.item as T)}
            </Seat>
          </li>
        ))}
      </ul>
    </div>
  );
}
