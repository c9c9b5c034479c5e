import type { Task } from "@/api/types";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

export function TaskLink({
  task,
  className = "font-medium whitespace-nowrap text-ink hover:underline",
  children,
}: {
  task: string;
  className?: string;
  children?: ReactNode;
}) {
  return (
    <Link to="/tasks/$task" params={{ task }} className={className}>
      {children ?? task}
    </Link>
  );
}

/** A task's title as a link that covers its whole card or row, and is a stop for the keys j and k. */
export function TaskCover({ task, className }: { task: Task; className: string }) {
  return (
    <Link
      to="/tasks/$task"
      params={{ task: task.key }}
      draggable={false}
      data-stop
      className={`font-medium outline-none after:absolute after:inset-0 after:rounded-lg after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2 ${className}`}
    >
      {task.title}
    </Link>
  );
}
