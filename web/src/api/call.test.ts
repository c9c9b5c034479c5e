import { afterEach, expect, test, vi } from "vitest";
import { call } from "./call";

afterEach(() => vi.unstubAllGlobals());

test("the parts of a large task are joined in order", async () => {
  const part = (name: string, next_cursor?: string) => ({
    key: "WEB-1",
    children: [name],
    checks: [name],
    submitted: [name],
    reviews: [name],
    next_cursor,
  });
  vi.stubGlobal("fetch", (_: string, { body }: { body: string }) => {
    const { cursor } = JSON.parse(body) as { cursor?: string };
    return Promise.resolve(Response.json(cursor === "more" ? part("second") : part("first", "more")));
  });
  const both = ["first", "second"];
  expect(await call("task.get", { task: "WEB-1" })).toEqual({
    key: "WEB-1",
    children: both,
    checks: both,
    submitted: both,
    reviews: ["second", "first"],
  });
});
