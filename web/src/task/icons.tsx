import type { Status } from "@/api/types";
import { clsx } from "clsx";
import type { ReactNode } from "react";

const ring = <circle cx="8" cy="8" r="6" />;
const disc = <circle cx="8" cy="8" r="6" fill="currentColor" />;
const drawings: Record<Status, [colour: string, shape: ReactNode, detail?: ReactNode]> = {
  backlog: ["text-muted", <circle cx="8" cy="8" r="6" strokeDasharray="0.6 3.17" />],
  todo: ["text-muted", ring],
  in_progress: ["text-[#d99a0b]", ring, <path d="M8 4.2a3.8 3.8 0 0 1 0 7.6z" fill="currentColor" stroke="none" />],
  in_review: ["text-[#25a565]", ring, <path d="M8 4.2A3.8 3.8 0 1 1 4.2 8H8z" fill="currentColor" stroke="none" />],
  rejected: ["text-[#e5604d]", ring, <path d="M10.5 8h-5m2-2.2L5.4 8l2.1 2.2" />],
  done: ["text-[#686be6]", disc, <path d="m5.4 8.2 1.8 1.8 3.4-3.8" stroke="white" />],
  cancelled: ["text-[#8d909b]", disc, <path d="m6 6 4 4m0-4-4 4" stroke="white" />],
};

export function StatusIcon({ status }: { status: Status }) {
  const [colour, shape, detail] = drawings[status];
  return (
    <svg
      aria-hidden
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      strokeWidth="1.5"
      strokeLinecap="round"
      strokeLinejoin="round"
      className={clsx("size-4 shrink-0", colour)}
    >
      {shape}
      {detail}
    </svg>
  );
}

export function PriorityIcon({ priority }: { priority: number }) {
  return (
    <svg aria-hidden viewBox="0 0 16 16" fill="currentColor" className="size-4 shrink-0 text-muted">
      {priority === 0 ? (
        <>
          <rect x="1.5" y="1.5" width="13" height="13" rx="3.5" fill="#ea6a2a" />
          <path d="M8 4.8v3.6M8 11.1v.1" stroke="white" strokeWidth="1.8" strokeLinecap="round" />
        </>
      ) : (
        [0, 1, 2].map((bar) => (
          <rect
            key={bar}
            x={2 + bar * 4.5}
            y={9 - bar * 3}
            width="3"
            height={4.5 + bar * 3}
            rx="1"
            opacity={bar < 4 - priority ? 1 : 0.28}
          />
        ))
      )}
    </svg>
  );
}
