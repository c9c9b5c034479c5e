import type { TaskAction, TaskRights } from "@/api/rights";
import type { Status, Task } from "@/api/types";
import { statuses } from "@/i18n/names";

/** The action that a move to a status comes to. `useMove` performs it. */
export function actionOf(task: Task, status: Status, { may }: TaskRights): TaskAction {
  switch (status) {
    case "in_progress":
      return "take";
    case "in_review":
      return "submit";
    case "rejected":
      return "reject";
    case "done":
      return task.status === "in_review" ? "approve" : "move_done";
    case "todo":
      return may("release") ? "release" : "move_todo";
    default:
      return `move_${status}`;
  }
}

/** The statuses to which the reader may take a task, by dragging it or by choosing. */
export const movesOf = (task: Task, rights: TaskRights) =>
  statuses.filter((status) => status !== task.status && rights.may(actionOf(task, status, rights)));
