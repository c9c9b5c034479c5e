import { createContext, use } from "react";
import { useAll, useRead } from "./query";
import type { Level, Member } from "./types";

export const MeContext = createContext<Member | undefined>(undefined);

export function useMe(): Member {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs a signed-in member");
  return me;
}

export const levels: Level[] = ["viewer", "worker", "manager", "owner"];

export const useMembers = () => useAll("member.list", {}).items;
/** The one read of the projects, which has the archived ones too. */
export const useProjectList = () => useAll("project.list", { archived: true });
export const useAllProjects = () => useProjectList().items;
/** The projects that lists and pickers offer. */
export const useProjects = () => useAllProjects().filter((project) => !project.archived);
export const useProject = (key?: string) => useAllProjects().find((project) => project.key === key?.toUpperCase());
export const useInbox = () => useRead("inbox.list", { limit: 100 });
export const useLiveRuns = () => useAll("run.list", { state: "live" }).items;

/** Whether a member can be addressed in a project, or with none in the team's room. */
export const reachable = (member: Member, project?: string) =>
  !member.disabled && (!project || (member.projects?.includes(project) ?? true));

/** Whether a member, among the server's `workers`, can be given work in a project. cases/wakes.json holds both rules to the server's. */
export const canWork = (workers: string[], member: Member, project?: string) =>
  workers.includes(member.name) && reachable(member, project);

/** The people and agents who see a project. */
export const useTeam = (project?: string) =>
  useMembers().filter((member) => member.kind !== "bridge" && reachable(member, project));

/** The profiles that a project's agents offer. */
export const useProfiles = (project: string) =>
  [...new Set(useTeam(project).flatMap((member) => member.profiles ?? []))].sort();
