import { usePages } from "@/api/query";
import { useTaskRights, useWorkers } from "@/api/rights";
import { canWork, useMembers, useProjects } from "@/api/team";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { priorityNames, statuses, statusNames } from "@/i18n/names";
import { ProjectMark } from "@/project/mark";
import { Avatar } from "@/ui/avatar";
import { Picker, type PickerProps } from "@/ui/picker";
import { useSettled } from "@/ui/settled";
import { complain } from "@/ui/toast";
import { CircleUserRound, Layers } from "lucide-react";
import { useState } from "react";
import { assign, prioritize, useMove } from "./actions";
import { PriorityIcon, StatusIcon } from "./icons";
import { movesOf } from "./moves";

export const statusOptions = statuses.map((value) => ({
  value,
  name: statusNames[value],
  icon: <StatusIcon status={value} />,
}));
export const priorityOptions = priorityNames.map((name, value) => ({
  value,
  name,
  icon: <PriorityIcon priority={value} />,
}));

/** Those who can be given work, and the one who is chosen, even if they no longer can. */
export function useMemberOptions(project: string | undefined, chosen?: string, nobody = t("Anyone")) {
  const workers = useWorkers();
  const members = useMembers().filter((member) => member.name === chosen || canWork(workers, member, project));
  return [
    { value: "", name: nobody, icon: <CircleUserRound className="text-muted" /> },
    ...members.map(({ name }) => ({ value: name, name, icon: <Avatar name={name} /> })),
  ];
}

/** With `none`, the first option stands for no project. */
export function useProjectOptions(none?: string) {
  const options = useProjects().map(({ key, name }) => ({ value: key, name, icon: <ProjectMark project={key} /> }));
  return none ? [{ value: "", name: none, icon: <Layers className="text-muted" /> }, ...options] : options;
}

type Props = Pick<PickerProps<string>, "look" | "shortcut"> & { task: Task };

export function StatusPicker({ task, ...rest }: Props) {
  const move = useMove();
  const moves = movesOf(task, useTaskRights(task));
  return (
    <Picker
      label={t("Status")}
      options={statusOptions.filter(({ value }) => value === task.status || moves.includes(value))}
      value={task.status}
      disabled={moves.length === 0}
      onPick={(status) => void move(task, status).catch(complain)}
      {...rest}
    />
  );
}

export function PriorityPicker({ task, ...rest }: Props) {
  return (
    <Picker
      label={t("Priority")}
      options={priorityOptions}
      value={task.priority}
      disabled={!useTaskRights(task).may("edit")}
      onPick={(priority) => void prioritize(task, priority).catch(complain)}
      {...rest}
    />
  );
}

export function AssigneePicker({ task, ...rest }: Props) {
  const options = useMemberOptions(task.project, task.assignee);
  return (
    <Picker
      label={t("Assignee")}
      options={options}
      value={task.assignee ?? ""}
      disabled={!useTaskRights(task).may("assign")}
      onPick={(name) => void assign(task, name).catch(complain)}
      {...rest}
    />
  );
}

/** Who is on a task or made its result, and before anyone has, whom it is for. */
export function Who({ task }: { task: Task }) {
  const name = task.holder ?? (task.status === "in_review" || task.status === "done" ? task.last_holder : undefined);
  if (!name) return <AssigneePicker task={task} look="icon" />;
  return (
    <span role="img" aria-label={name} className="relative z-1 grid size-6 shrink-0 place-items-center">
      <Avatar name={name} />
    </span>
  );
}

/** Finds another task of the same project. */
export function TaskPicker({ task, ...rest }: Omit<PickerProps<string>, "options"> & { task: Task }) {
  const [text, setText] = useState<string>();
  const q = useSettled(text) || undefined;
  const found = usePages(
    "task.list",
    { project: task.project, q, order: "updated", limit: 20 },
    { enabled: text !== undefined, keep: true },
  );
  const options = (found.failure ? [] : found.items)
    .filter((other) => other.key !== task.key)
    .map((other) => ({
      value: other.key,
      name: `${other.key} ${other.title}`,
      icon: <StatusIcon status={other.status} />,
    }));
  const search = { failure: found.failure, waiting: found.isPending || found.isKept || (q ?? "") !== text };
  return <Picker options={options} search={search} onSearch={setText} {...rest} />;
}
