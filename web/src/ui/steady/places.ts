/** An item's place in a list. One that is `gone` has left the list, and only keeps its place. */
export interface Place<T> {
  key: string | number;
  item: T;
  gone: boolean;
}

/** Brings the items up to date without moving any: those that left stay as gone, and new ones join at the end. */
export function keepPlaces<T>(shown: Place<T>[], latest: Place<T>[]): Place<T>[] {
  const unplaced = new Map(latest.map((place) => [place.key, place]));
  const kept = shown.map((old) => {
    const place = unplaced.get(old.key) ?? { ...old, gone: true };
    unplaced.delete(old.key);
    return place;
  });
  return [...kept, ...unplaced.values()];
}
