// What to offer is the server's word alone. Nothing in the browser judges a level; ESLint holds that.
import { keepPreviousData } from "@tanstack/react-query";
import { createContext, use } from "react";
import { batched } from "./batch";
import { call } from "./call";
import { maxPage } from "./limits";
import { useAnswer } from "./query";
import type { Ask, Operation, Schemas, Task } from "./types";

export type Rights = Schemas["Rights"];
export type ProjectAction = Schemas["ProjectRights"]["may"][number];
export type MemberAction = Schemas["MemberRights"]["may"][number];
export type TaskAction = Schemas["TaskRights"]["may"][number];

/** They are read with the session, so that no control comes late to a page. */
export const RightsContext = createContext<Rights | undefined>(undefined);

function useRights() {
  const rights = use(RightsContext);
  if (!rights) throw new Error("Rights need a signed-in member");
  return rights;
}

/** For an operation that asks nothing beyond a level. The hooks below serve those that do. */
export const useMay = (operation: Operation) => useRights().operations.includes(operation);

export const useMayDeleteAnyMessage = () => useRights().delete_any_message;

export const useMayOnBoard = (action: Rights["board"][number]) => useRights().board.includes(action);

/** The keys of the projects that allow an action. */
export function useProjectsAllowing(action: ProjectAction) {
  return Object.entries(useRights().projects).flatMap(([key, { may }]) => (may.includes(action) ? key : []));
}

/** Without a project, it says whether any allows the action. */
export function useMayIn(project: string | undefined, action: ProjectAction) {
  const keys = useProjectsAllowing(action);
  return project ? keys.includes(project.toUpperCase()) : keys.length > 0;
}

/** The team's room has no project. */
export function useMayTalk(project?: string) {
  const [there, inRoom] = [useMayIn(project, "talk"), useMay("chat.send")];
  return project ? there : inRoom;
}

export function useMayFor(member: string) {
  const may = useRights().members[member]?.may;
  return (action: MemberAction) => !!may?.includes(action);
}

/** The names of those who can be given work. */
export const useWorkers = () => useRights().workers;

/** The cards on screen each ask for themselves, and one call answers them all. */
const readTaskRights = batched(maxPage, async (tasks) => (await call("rights.check", { tasks })).tasks);
const readAskRights = batched(maxPage, async (asks) => (await call("rights.check", { asks })).asks);

/** What the reader may do to a task. It allows nothing until it is `known`. */
export function useTaskRights(task: Pick<Task, "key" | "version" | "draft" | "waiting_for">) {
  // A wait that the task inherits changes no version. live/rights.ts follows what changes outside the task.
  const state = { version: task.version, waits: task.waiting_for.length, draft: task.draft };
  const { data, error } = useAnswer({
    queryKey: ["rights.check", { tasks: [task.key] }, state],
    queryFn: async () => ({ key: task.key, rights: await readTaskRights(task.key) }),
    placeholderData: keepPreviousData,
  });
  const current = data?.key === task.key ? data : undefined;
  return {
    known: !!current || !!error,
    may: (action: TaskAction) => !!current?.rights?.may.includes(action),
  };
}

export type TaskRights = ReturnType<typeof useTaskRights>;

/** The server's reason against an action on a task, in the reader's language, if it has one. */
export const whyNot = async (task: string, why: TaskAction) =>
  (await call("rights.check", { tasks: [task], why })).tasks[task]?.why_not;

/** How the reader may answer an Ask, once that is known. */
export function useAskRights({ id, options }: Ask) {
  return useAnswer({
    queryKey: ["rights.check", { asks: [id] }, { options }],
    queryFn: async () => (await readAskRights(id)) ?? { answer: false, options: [] },
  }).data;
}
