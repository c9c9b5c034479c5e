import type { BoardEvent, Member, Project, Schemas } from "@/api/types";
import { t } from "@/i18n";
import { levelNames } from "@/i18n/names";

type Names = { name: string; subject: string };
/** A sentence for each field that people care about. */
type Sentences<T> = { [Field in keyof T]?: (now: T, names: Names) => string };

const ofMember: Sentences<Member> = {
  paused: ({ paused }, names) => t(paused ? "{name} paused {subject}" : "{name} resumed {subject}", names),
  disabled: ({ disabled }, names) => t(disabled ? "{name} disabled {subject}" : "{name} enabled {subject}", names),
  deleted: (_, names) => t("{name} removed {subject} from the team", names),
  level: ({ level }, names) =>
    t("{name} set the level of {subject} to {level}", { ...names, level: levelNames[level].toLowerCase() }),
  projects: ({ projects }, names) =>
    projects?.length
      ? t("{name} set the projects of {subject} to {projects}", { ...names, projects: projects.join(", ") })
      : t(projects ? "{name} took projects away from {subject}" : "{name} gave {subject} every project", names),
  daily_budget: (_, names) => t("{name} changed the daily budget of {subject}", names),
  capabilities: (_, names) => t("{name} changed the capabilities of {subject}", names),
  commands: (_, names) => t("{name} changed the commands of {subject}", names),
  runner: ({ runner }, names) =>
    t(runner ? "{name} let {subject} run checks" : "{name} stopped {subject} from running checks", names),
  identities: (_, names) => t("{name} changed the linked accounts of {subject}", names),
  no_token: ({ no_token }, names) =>
    t(no_token ? "{name} revoked the last token of {subject}" : "{name} gave {subject} a new token", names),
};

const ofProject: Sentences<Project> = {
  paused: ({ paused }, names) =>
    t(paused ? "{name} paused the project {subject}" : "{name} resumed the project {subject}", names),
  archived: ({ archived }, names) =>
    t(archived ? "{name} archived the project {subject}" : "{name} restored the project {subject}", names),
  name: (_, names) => t("{name} renamed the project to {subject}", names),
  instructions: (_, names) => t("{name} changed the instructions of {subject}", names),
  repo: (_, names) => t("{name} changed the repository of {subject}", names),
  issues: (_, names) => t("{name} changed which issues become tasks in {subject}", names),
  siblings: (_, names) => t("{name} changed whose code the runs of {subject} read", names),
  policy: (_, names) => t("{name} changed the review policy of {subject}", names),
  responder: ({ responder }, names) =>
    responder
      ? t("{name} made {responder} the responder of {subject}", { ...names, responder })
      : t("{name} removed the responder of {subject}", names),
  daily_budget: (_, names) => t("{name} changed the daily budget of {subject}", names),
  max_attempts: ({ max_attempts: limit }, names) =>
    t("{name} set the limit of attempts in {subject} to {limit}", { ...names, limit }),
  max_wakes: ({ max_wakes: limit }, names) =>
    t("{name} set the limit of wakes in {subject} to {limit}", { ...names, limit }),
};

const ofBoard: Sentences<Schemas["Board"]> = {
  paused: ({ paused }, { name }) => t(paused ? "{name} paused everything" : "{name} resumed everything", { name }),
  responder: ({ responder }, { name }) =>
    responder
      ? t("{name} made {responder} the team's responder", { name, responder })
      : t("{name} removed the team's responder", { name }),
};

/** What a runner states about itself at each connection is no news. */
const offered = ["capabilities", "commands"];

/** Says what changed in a member, a project or the board. The first release's events do not name the fields. */
export function describeChange({ actor, data }: Pick<BoardEvent, "actor" | "data">): string | undefined {
  const { member, project, board, created, changed } = data;
  const names = { name: actor ?? "Team Board", subject: member?.name ?? project?.name ?? "" };
  const own = actor === member?.name;
  if (created) return t(member ? "{name} added {subject} to the team" : "{name} created the project {subject}", names);
  if (member && changed)
    return say(ofMember, member, own ? changed.filter((f) => !offered.includes(f)) : changed, names);
  if (project && changed) return say(ofProject, project, changed, names);
  if (board && changed) return say(ofBoard, board, changed, names);
  if (board) return t(board.paused ? "{name} paused everything" : "{name} changed the team's settings", names);
  return member && (own || !actor) ? undefined : t("{name} changed the settings of {subject}", names);
}

function say<T>(sentences: Sentences<T>, now: T, changed: string[], names: Names) {
  return changed.flatMap((field) => sentences[field as keyof T]?.(now, names) ?? []).join(" · ") || undefined;
}
