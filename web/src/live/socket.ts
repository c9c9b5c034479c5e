import { cache } from "@/api/query";
import type { Activity, BoardEvent, Position } from "@/api/types";
import { store } from "@/store";
import { applyActivity, applyEvent, startAfresh } from "./apply";

export const connection = store<"connecting" | "live" | "lost">("connecting");

type Frame =
  | { method: "event"; params: BoardEvent }
  | { method: "activity"; params: Activity }
  | { method?: undefined; id: string; error?: unknown };

/** A sleeping laptop or a dropped route leaves a socket that looks open, and browsers hide pings. */
const quietLimit = 25_000;
const answerLimit = 15_000;

/**
 * Keeps the cache current until the returned function is called. The first
 * subscription starts at `from`, which is older than every read. After a break it
 * starts at the head and everything is read again, however much was missed.
 */
export function follow(from: Position): () => void {
  let start: { after?: number; epoch?: string } = { after: from.head, epoch: from.epoch };
  let socket: WebSocket | undefined;
  let timer: number | undefined;
  let failures = 0;

  function connect() {
    hangUp();
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/v1/ws`);
    socket.onopen = () => {
      send("event.subscribe", start);
      send("run.watch", {});
    };
    socket.onmessage = (message) => receive(JSON.parse(message.data as string) as Frame);
    socket.onclose = lose;
    after(answerLimit, lose);
  }

  function receive(frame: Frame) {
    after(quietLimit, probe);
    if (frame.method === "event") applyEvent(frame.params);
    else if (frame.method === "activity") applyActivity(frame.params);
    else if (frame.id === "event.subscribe" || frame.id === "run.watch") {
      if (frame.error) lose();
      else if (frame.id === "event.subscribe") subscribed();
    }
  }

  function subscribed() {
    if (start.after === undefined) startAfresh();
    failures = 0;
    connection.set("live");
  }

  function probe() {
    send("board.get", {});
    after(answerLimit, lose);
  }

  function lose() {
    hangUp();
    start = {};
    connection.set("lost");
    // A browser does not say why a socket was refused; a read tells whether the session has ended.
    if (failures % 4 === 1) void cache.invalidateQueries({ queryKey: ["session"] });
    after(Math.min(5000, 300 * 2 ** failures++) * (0.75 + Math.random() / 2), connect);
  }

  function send(method: string, params: object) {
    socket?.send(JSON.stringify({ jsonrpc: "2.0", id: method, method, params }));
  }

  function after(delay: number, action: () => void) {
    clearTimeout(timer);
    timer = window.setTimeout(action, delay);
  }

  function hangUp() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    socket = undefined;
  }

  const listening = new AbortController();
  addEventListener("online", () => connection.get() === "lost" && connect(), listening);
  addEventListener("offline", lose, listening);
  connect();
  return () => {
    listening.abort();
    hangUp();
  };
}
