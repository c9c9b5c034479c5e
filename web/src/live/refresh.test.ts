import { cache } from "@/api/query";
import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { refresh } from "./refresh";

test("changes during a read cause exactly one more, after it", async () => {
  vi.useFakeTimers();
  const answers: ((value: string) => void)[] = [];
  const observer = new QueryObserver(cache, {
    queryKey: ["board.get", {}],
    queryFn: () => new Promise<string>((answer) => answers.push(answer)),
  });
  const stop = observer.subscribe(() => undefined);
  refresh("board.get");
  refresh("board.get");
  await vi.advanceTimersByTimeAsync(2000);
  expect(answers).toHaveLength(1);

  answers[0]?.("before the change");
  await vi.advanceTimersByTimeAsync(2000);
  answers[1]?.("after the change");
  await vi.advanceTimersByTimeAsync(2000);
  expect(answers).toHaveLength(2);
  expect(observer.getCurrentResult().data).toBe("after the change");
  stop();
  vi.useRealTimers();
});
