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

const pause = (paused: boolean) => () => call("board.update", { paused });
const refusal = (code: string) => Response.json({ code, detail: "" }, { status: 400 });

test("a key lasts until an answer has come", async () => {
  const first = await keyOf(pause(true));
  expect(await keyOf(pause(true), refusal("unavailable"))).toBe(first);
  expect(await keyOf(pause(true), Response.json({}))).toBe(first);
  const second = await keyOf(pause(true), refusal("conflict"));
  expect(second).not.toBe(first);
  expect(await keyOf(pause(true), Response.json({}))).not.toBe(second);
});

test("the same click is a new wish after another one, or much later", async () => {
  const first = await keyOf(pause(true));
  await keyOf(pause(false), Response.json({}));
  const second = await keyOf(pause(true));
  expect(second).not.toBe(first);
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await keyOf(pause(true))).not.toBe(second);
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
