import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { useEffect, useRef, type ReactNode } from "react";

interface Props<T> {
  label: string;
  items: T[];
  keyOf: (item: T) => string | number;
  /** A row's usual height, in pixels. */
  estimate: number;
  loadMore?: () => void;
  className?: string;
  children: (item: T) => ReactNode;
}

/** A scrolling list that keeps only the rows in view in the DOM, and loads on near its end. */
export function VirtualList<T>({ label, items, keyOf, estimate, loadMore, className, children }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => keyOf(items[index] as T),
    estimateSize: () => estimate,
    overscan: 6,
    useFlushSync: false,
  });
  const rows = virtualizer.getVirtualItems();
  const nearEnd = (rows.at(-1)?.index ?? 0) >= items.length - 10;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  return (
    <div ref={scroller} className={clsx("min-h-0 flex-1 overflow-y-auto", className)}>
      <ul aria-label={label} className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ key, index, start }) => (
          <li
            key={key}
            data-index={index}
            ref={virtualizer.measureElement}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            {children(items[index] as T)}
          </li>
        ))}
      </ul>
    </div>
  );
}
