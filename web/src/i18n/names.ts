import type { Check, Level, Run, Status } from "@/api/types";
import { t } from ".";

export const statusNames: Record<Status, string> = {
  backlog: t("Backlog"),
  todo: t("To do"),
  in_progress: t("In progress"),
  in_review: t("In review"),
  rejected: t("Rework"),
  done: t("Done"),
  cancelled: t("Cancelled"),
};
/** Where work from outside may start. */
export const startNames = { backlog: statusNames.backlog, todo: statusNames.todo };
export const statuses = Object.keys(statusNames) as Status[];

export const priorityNames = [t("Urgent"), t("High"), t("Medium"), t("Low"), t("Lowest")];

export const levelNames: Record<Level, string> = {
  viewer: t("Viewer"),
  worker: t("Worker"),
  manager: t("Manager"),
  owner: t("Owner"),
};

export const runKindNames: Record<Run["kind"], string> = {
  work: t("Work"),
  review: t("Review"),
  check: t("Check"),
  reply: t("Reply#noun"),
};

export const doingNames: Record<Run["kind"], string> = {
  work: t("Working"),
  review: t("Reviewing"),
  check: t("Checking"),
  reply: t("Replying"),
};

export const endNames: Record<NonNullable<Run["end_reason"]>, string> = {
  completed: t("Completed"),
  released: t("Released"),
  asked: t("Asked a question"),
  failed: t("Failed"),
  expired: t("Expired"),
  stopped: t("Stopped"),
};

export const checkNames: Record<Check["state"], string> = {
  pass: t("Passed"),
  fail: t("Failed#check"),
  inconclusive: t("Inconclusive"),
};

export const textNames = { title: t("Title"), description: t("Description"), acceptance: t("Acceptance criteria") };
