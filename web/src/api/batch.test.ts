import { expect, test } from "vitest";
import { batched } from "./batch";

test("reads of one moment share calls, each of a bounded size", async () => {
  const calls: string[][] = [];
  const read = batched(3, (keys) => {
    calls.push(keys);
    return Promise.resolve({ a: 1, b: 2, d: 4 });
  });
  expect(await Promise.all(["a", "b", "a", "c", "d"].map(read))).toEqual([1, 2, 1, undefined, 4]);
  expect(calls).toEqual([
    ["a", "b"],
    ["c", "d"],
  ]);
});

test("a failed call fails its own reads, and no later one", async () => {
  const read = batched(1, ([key]) => (key === "a" ? Promise.reject(new Error("away")) : Promise.resolve({ b: 2 })));
  const [first, second] = await Promise.allSettled([read("a"), read("b")]);
  expect([first.status, second]).toEqual(["rejected", { status: "fulfilled", value: 2 }]);
  expect(await read("b")).toBe(2);
});
