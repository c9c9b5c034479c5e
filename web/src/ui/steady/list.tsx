// A list whose items keep their places while the pointer is over it. aim.ts makes up for all that changes in size.
import { clsx } from "clsx";
import { useCallback, useEffect, useLayoutEffect, useReducer, useRef, useState, type ReactNode } from "react";
import { keepPlaces, type Place } from "./places";

/** A pointer that has been parked this long must not keep a list out of date. */
const parked = 30_000;
/** With no pointer to wait for, a change shows in place for this long before the list closes up. */
const touchWarning = 2000;
const touchOnly = () => matchMedia("(hover: none)").matches;

/** `ref` goes on the element that holds the list. A change of `subject` makes it another list, which starts afresh. */
export function useSteady<T>(items: T[], keyOf: (item: T) => string | number, subject = "") {
  const [hovered, setHovered] = useState(false);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const shown = useRef<{ places: Place<T>[]; subject: string }>(undefined);
  const movedAt = useRef(0);

  const latest = items.map((item) => ({ key: keyOf(item), item, gone: false }));
  const held = (hovered || touchOnly()) && shown.current?.subject === subject ? shown.current.places : undefined;
  const places = held ? keepPlaces(held, latest) : latest;
  useLayoutEffect(() => void (shown.current = { places, subject }));

  const outdated = places.some(({ key }, index) => key !== latest[index]?.key);
  useEffect(() => {
    if (!outdated) return;
    const patience = hovered ? parked : touchWarning;
    const timer = setInterval(() => {
      if (performance.now() - movedAt.current < patience) return;
      shown.current = undefined;
      redraw();
    }, patience);
    return () => clearInterval(timer);
  }, [outdated, hovered]);

  const ref = useCallback((element: HTMLElement | null) => {
    const stop = new AbortController();
    const options = { signal: stop.signal };
    function move({ pointerType }: PointerEvent) {
      movedAt.current = performance.now();
      setHovered(pointerType !== "touch");
    }
    element?.addEventListener("pointerenter", move, options);
    element?.addEventListener("pointermove", move, options);
    element?.addEventListener("pointerleave", () => setHovered(false), options);
    return () => {
      stop.abort();
      setHovered(false);
    };
  }, []);
  return { ref, places, hovered };
}

interface SeatProps {
  gone: boolean;
  hovered: boolean;
  /** What to say over an item that has gone. */
  note?: string;
  children: ReactNode;
}

/** Holds one item. It does not shrink under the pointer, and once the item has gone it takes no click. */
export function Seat({ gone, hovered, note, children }: SeatProps) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const seat = ref.current;
    if (!seat || !hovered) return;
    const sizes = new ResizeObserver(() => (seat.style.minHeight = `${seat.getBoundingClientRect().height}px`));
    sizes.observe(seat);
    return () => {
      sizes.disconnect();
      seat.style.minHeight = "";
    };
  }, [hovered]);
  return (
    <div ref={ref} className="relative flow-root">
      <div inert={gone} aria-hidden={gone || undefined} className={clsx(gone && "opacity-25 grayscale")}>
        {children}
      </div>
      {gone && note && (
        <p className="floating absolute inset-0 z-1! m-auto size-fit px-3 py-1.5 font-medium shadow-card!">{note}</p>
      )}
    </div>
  );
}

interface Props<T> {
  items: T[];
  keyOf: (item: T) => string | number;
  goneNote?: string;
  className?: string;
  children: (item: T) => ReactNode;
}

export function SteadyList<T>({ items, keyOf, goneNote, className, children }: Props<T>) {
  const { ref, places, hovered } = useSteady(items, keyOf);
  if (places.length === 0) return null;
  return (
    <div ref={ref} className={className}>
      {places.map(({ key, item, gone }) => (
        <Seat key={key} gone={gone} hovered={hovered} note={goneNote}>
          {children(item)}
        </Seat>
      ))}
    </div>
  );
}
