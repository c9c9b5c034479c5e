interface Waiter<T> {
  key: string;
  resolve: (value: T | undefined) => void;
  reject: (error: unknown) => void;
}

/** Joins the reads of single keys that are made at one moment, or while an earlier call is under way, into calls of up to `most`. */
export function batched<T>(most: number, read: (keys: string[]) => Promise<Record<string, T>>) {
  const waiting: Waiter<T>[] = [];
  let draining = false;

  async function drain() {
    while (waiting.length > 0) {
      const batch = waiting.splice(0, most);
      try {
        const found = await read([...new Set(batch.map(({ key }) => key))]);
        for (const { key, resolve } of batch) resolve(found[key]);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    draining = false;
  }

  return (key: string) =>
    new Promise<T | undefined>((resolve, reject) => {
      waiting.push({ key, resolve, reject });
      if (!draining) setTimeout(() => void drain());
      draining = true;
    });
}
