import { clsx } from "clsx";
import { createContext, use } from "react";
import type { Member } from "@/api/types";

/** The team by name, so that a list of avatars costs one subscription. */
export const RosterContext = createContext(new Map<string, Member>());

const sizes = { small: "size-4.5 text-[9px]", medium: "size-7 text-xs", large: "size-9 text-base" };

interface Props {
  name: string;
  size?: keyof typeof sizes;
  presence?: boolean;
}

/** People are round, and agents are square. */
export function Avatar({ name, size = "small", presence }: Props) {
  const member = use(RosterContext).get(name);
  return (
    <span
      aria-hidden
      title={name}
      data-initial={[...name][0]}
      style={{ background: `oklch(0.5 0.11 ${hueOf(name)})` }}
      className={clsx(
        "relative grid shrink-0 place-items-center leading-none font-semibold text-white uppercase before:content-[attr(data-initial)]",
        member && member.kind !== "human" ? "rounded-[28%]" : "rounded-full",
        sizes[size],
      )}
    >
      {presence && (
        <span
          className={clsx(
            "absolute -right-0.5 -bottom-0.5 size-[34%] min-h-1.5 min-w-1.5 rounded-full ring-2 ring-surface",
            member?.online ? "bg-[#2fb672]" : "bg-edge",
          )}
        />
      )}
    </span>
  );
}

export function hueOf(name: string) {
  return [...name].reduce((sum, letter) => ((sum + letter.charCodeAt(0)) * 137) % 360, 0);
}
