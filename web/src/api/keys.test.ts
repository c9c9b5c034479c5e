import { claimDrafts, own } from "@/store";
import { afterEach, expect, test, vi } from "vitest";
import { call } from "./call";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

/** Makes one call that gets the given reply, or none, and returns the key that it carried. */
async function keyOf(send: () => Promise<unknown>, reply?: Response) {
  let key: string | undefined;
  vi.stubGlobal("fetch", (_: string, { headers }: { headers: Record<string, string> }) => {
    key = headers["Idempotency-Key"];
    return reply ? Promise.resolve(reply) : Promise.reject(new TypeError("Failed to fetch"));
  });
  await send().catch(() => undefined);
  expect(key).toBeTruthy();
  return key;
}

const pause = () => call("board.update", { paused: true });
const make = (title: string) => () => call("task.create", { project: "WEB", title });
const refusal = (code: string) => Response.json({ code, detail: "" }, { status: 400 });

test("a key lasts until an answer has come", async () => {
  const first = await keyOf(make("One"));
  expect(await keyOf(make("One"), refusal("unavailable"))).toBe(first);
  expect(await keyOf(make("One"), Response.json({}))).toBe(first);
  const second = await keyOf(make("One"), refusal("conflict"));
  expect(second).not.toBe(first);
  expect(await keyOf(make("One"), Response.json({}))).not.toBe(second);
});

test("the same click is a new wish after another one, or much later", async () => {
  const first = await keyOf(make("One"));
  await keyOf(make("Two"), Response.json({}));
  const second = await keyOf(make("One"));
  expect(second).not.toBe(first);
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await keyOf(make("One"))).not.toBe(second);
});

test("a draft keeps its key for as long as it lasts", async () => {
  claimDrafts("anna");
  const say = () => call("chat.send", { text: "ok" }, "room");
  own("room").set("ok");
  const first = await keyOf(say);
  await keyOf(() => call("chat.send", { text: "elsewhere" }, "thread"), Response.json({}));
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await keyOf(say)).toBe(first);
  own("room").set(undefined);
  expect(await keyOf(say)).not.toBe(first);
});

test("a second press sets a state anew, but a retry after the rate limit keeps its key", async () => {
  const lost = await keyOf(pause);
  const deferred = await keyOf(pause, refusal("rate_limited"));
  expect(deferred).not.toBe(lost);
  expect(await keyOf(pause)).toBe(deferred);
  expect(await keyOf(pause)).not.toBe(deferred);
});

test("a repeated removal that finds nothing asks for the result of the first", async () => {
  const remove = () => call("file.delete", { project: "WEB", path: "a.md" });
  const lost = await keyOf(remove);
  expect(await keyOf(remove, refusal("not_found"))).toBe(lost);
});

test("a new task keeps its key in this tab after another has sent its draft", async () => {
  claimDrafts("anna");
  const create = () => call("task.create", { project: "WEB", title: "Once" }, "new");
  own("new").set("Once");
  const lost = await keyOf(create);
  own("new").set(undefined);
  expect(await keyOf(create, Response.json({}))).toBe(lost);
  expect(await keyOf(create)).not.toBe(lost);
});
