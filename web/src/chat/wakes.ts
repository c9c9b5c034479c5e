import type { Member } from "@/api/types";

interface Setting {
  team: Member[];
  /** The author of the message that is being answered. */
  repliedTo?: string;
  holder?: string;
  responder?: string;
}

/** Foresees which agents a person's message will wake, by the server's rule. */
export function whoWakes(text: string, { team, repliedTo, holder, responder }: Setting): Member[] {
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, " ").toLowerCase();
  const mentioned: (string | undefined)[] = prose.match(/(?<=(?<![\w/@.-])@)[a-z](?:[a-z0-9-]*[a-z0-9])?/g) ?? [];
  const named = (names: (string | undefined)[]) => team.filter((member) => names.includes(member.name));
  const addressed = named([...mentioned, repliedTo, holder]);
  return (addressed.length > 0 || holder ? addressed : named([responder])).filter((member) => member.kind === "agent");
}

/** The part of a name that has been typed after an @ just before the caret. */
export const mentionAt = (text: string, caret: number) => /(?:^|[\s(])@([a-z0-9-]*)$/i.exec(text.slice(0, caret))?.[1];
