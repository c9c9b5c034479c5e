import { mentioned, withoutCode } from "@/api/mentions";
import { canWork, reachable } from "@/api/team";
import type { Member } from "@/api/types";

interface Setting {
  /** Every member, since a bridge or a viewer that is addressed keeps the responder asleep. */
  members: Member[];
  /** The names of those who can be given work. */
  workers: string[];
  author: string;
  project?: string;
  /** The author of the message that is being answered. */
  repliedTo?: string;
  holder?: string;
  /** Who submitted the thread's task, if that is in review or done. */
  submitter?: string;
  responder?: string;
}

/** Foresees which agents a person's message will wake. cases/wakes.json holds it to the server's rule. */
export function whoWakes(text: string, setting: Setting): Member[] {
  const { members, workers, author, project, repliedTo, holder, submitter, responder } = setting;
  const reach = (name?: string) =>
    members.find((member) => member.name === name && name !== author && reachable(member, project));
  const named = [...mentioned(text), repliedTo].flatMap((name) => reach(name) ?? reach(undashed(name)) ?? []);
  const answering =
    [reach(submitter)].find((member) => member && canWake(workers, member, project)) ?? reach(responder);
  const others = holder ? reach(holder) : named.length === 0 && answering;
  return [...new Set(others ? [...named, others] : named)].filter((member) => canWake(workers, member, project));
}

/** Hyphens after a name may be punctuation. */
const undashed = (name?: string) => name?.replace(/(?<!-)-+$/, "");

export const canWake = (workers: string[], member: Member, project?: string) =>
  member.kind === "agent" && canWork(workers, member, project);

/** The part of a name that has been typed after an @ just before the caret, outside code. */
export const mentionAt = (text: string, caret: number) =>
  /(?:^|[\s(])@([a-z0-9-]*)$/i.exec(withoutCode(text).slice(0, caret))?.[1];
