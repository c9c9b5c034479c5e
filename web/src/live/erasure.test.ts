import { cache } from "@/api/query";
import type { BoardEvent } from "@/api/types";
import { claimDrafts, forgetDrafts, own } from "@/store/drafts";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { applyEvent, recentEvents } from "./apply";

const apply = (event: object) => applyEvent({ data: {}, ...event } as BoardEvent);
const remembered = () => recentEvents.get().map(({ seq }) => seq);

beforeEach(() => void vi.useFakeTimers());
afterEach(async () => {
  await vi.advanceTimersByTimeAsync(1000);
  vi.useRealTimers();
});

test("an erasure drops the events and the answers that are kept for later", () => {
  recentEvents.set([]);
  apply({ seq: 1, type: "message", project: "WEB" });
  apply({ seq: 2, type: "message", project: "OLD" });
  cache.setQueryData(["file.read", { id: "f1" }], { text: "hunter2" });
  apply({ seq: 3, type: "message_deleted", data: { erases: [1] } });
  expect(cache.getQueryData(["file.read", { id: "f1" }])).toBeUndefined();
  expect(remembered()).toEqual([2, 3]);
  apply({ seq: 4, type: "project_deleted", data: { args: { project: "OLD" } } });
  expect(remembered()).toEqual([3, 4]);
});

test("a deleted project takes its drafts along, and no others", () => {
  forgetDrafts();
  onTestFinished(forgetDrafts);
  claimDrafts("anna");
  const kept = ["chat.OLDER", "edit.file.WEB.OLD.md"];
  const drafts = ["chat.OLD", "branch.OLD-1", "edit.file.OLD.plan.md", ...kept];
  for (const draft of drafts) own(draft).set("unsent");
  apply({ seq: 5, type: "project_deleted", data: { args: { project: "OLD" } } });
  expect(drafts.filter((draft) => own(draft).get())).toEqual(kept);
});
