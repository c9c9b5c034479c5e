import { ago, moment } from "@/i18n/format";
import { store, useStore } from "@/store";

const now = store(Date.now());
setInterval(() => now.set(Date.now()), 30_000);

export const useNow = () => useStore(now);

export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={moment(time)} className="shrink-0 text-xs whitespace-nowrap text-muted">
      {ago(time, useNow())}
    </time>
  );
}
