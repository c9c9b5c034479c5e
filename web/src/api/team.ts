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

/** Whether to offer what needs this level. The server decides in any case. */
export const useMay = (level: Level) => levels.indexOf(useMe().level) >= levels.indexOf(level);

export const useMembers = () => useAll("member.list", {}).items;
export const useProjects = () => useAll("project.list", {}).items;
export const useProject = (key?: string) => useProjects().find((project) => project.key === key?.toUpperCase());
export const useInbox = () => useRead("inbox.list", { limit: 100 });
export const useLiveRuns = () => useAll("run.list", { state: "live" }).items;

/** The people and agents who can be given work in a project. */
export function useTeam(project?: string) {
  return useMembers().filter(
    (member) =>
      member.kind !== "bridge" && !member.disabled && (!project || (member.projects?.includes(project) ?? true)),
  );
}
