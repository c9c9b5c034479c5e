import { cache } from "@/api/query";
import type { BoardEvent } from "@/api/types";
import { refresh, refreshQuery } from "./refresh";

/** Reads rights again after a change outside the task that they are about. A task's own change shows in its version. */
export function refreshRights({ type, data: { task, from, member, project, board } }: BoardEvent) {
  if (project || board || type.startsWith("project_") || (member && !type.startsWith("agent_"))) {
    refresh("rights.get");
    refresh("rights.check");
  }
  // A draft is its drafter's to edit for as long as that one holds the task above it.
  if (task && from) {
    for (const query of cache.getQueryCache().findAll({ queryKey: ["rights.check", {}, { draft: true }] })) {
      refreshQuery(query);
    }
  }
}
