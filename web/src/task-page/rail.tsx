import { usePages } from "@/api/query";
import { useTaskRights } from "@/api/rights";
import { useProfiles } from "@/api/team";
import type { Task, TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { money } from "@/i18n/format";
import { worded } from "@/i18n/wordings";
import { updateTask } from "@/task/actions";
import { TaskLink } from "@/task/link";
import { AssigneePicker, PriorityPicker, StatusPicker, TaskPicker } from "@/task/pickers";
import { needsPerson, neglected, unattendedText, waitText } from "@/task/waits";
import { RunRow } from "@/team/run-row";
import { Avatar } from "@/ui/avatar";
import { Button } from "@/ui/button";
import { Badge } from "@/ui/status";
import { Ago } from "@/ui/time";
import { complain } from "@/ui/toast";
import { clsx } from "clsx";
import { Hourglass, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { editRouting } from "./routing";
import { Source } from "./source";

const mrStates = { open: t("Open#mr"), merged: t("Merged"), closed: t("Closed") };

/** A task's properties, why it waits, and its runs. */
export function Rail({ task }: { task: TaskDetail }) {
  const { may } = useTaskRights(task);
  const profilesOffered = useProfiles(task.project).length > 0;
  const tags = (names: string[], label: string) => (
    <button
      type="button"
      aria-label={`${label}: ${names.join(", ")}`}
      disabled={!may("edit")}
      onClick={() => editRouting(task)}
      className="flex min-h-7.5 max-w-full flex-wrap items-center gap-1 rounded-md px-2 py-1 text-muted enabled:hover:bg-hover"
    >
      {names.length > 0 ? names.map((name) => <Badge key={name}>{name}</Badge>) : t("None")}
    </button>
  );
  return (
    <aside
      aria-label={t("Properties")}
      className="flex min-w-0 flex-col gap-5 max-lg:border-y max-lg:py-4 lg:row-span-2"
    >
      <dl className="grid grid-cols-[6.5rem_minmax(0,1fr)] gap-y-0.5">
        <Property name={t("Status")}>
          <StatusPicker task={task} look="row" shortcut="s" />
        </Property>
        <Property name={t("Priority")}>
          <PriorityPicker task={task} look="row" shortcut="p" />
        </Property>
        <Property name={t("Assignee")}>
          <AssigneePicker task={task} look="row" shortcut="a" />
        </Property>
        {task.holder && (
          <Property name={t("Held by")} plain>
            <Avatar name={task.holder} /> {task.holder}
          </Property>
        )}
        <Property name={t("Labels")}>{tags(task.labels, t("Labels"))}</Property>
        <Property name={t("Capabilities")}>{tags(task.capabilities, t("Capabilities"))}</Property>
        {(task.profile || profilesOffered) && (
          <Property name={t("Profile")}>{tags(task.profile ? [task.profile] : [], t("Profile"))}</Property>
        )}
        <Related
          task={task}
          name={t("Parent")}
          keys={task.parent ? [task.parent] : []}
          single
          editable={may("set_parent")}
          onChange={(keys) => updateTask(task, { parent: keys[0] ?? null, expect: { parent: task.parent ?? null } })}
        />
        <Related
          task={task}
          name={t("Depends on")}
          keys={task.depends_on}
          editable={may("edit")}
          onChange={(keys) => updateTask(task, { depends_on: keys, expect: { depends_on: task.depends_on } })}
        />
        {task.feature && !task.part_of && (
          <Property name={t("Feature")} plain>
            {t("Approved as a whole")}
          </Property>
        )}
        <Linked name={t("Feature")} task={task.part_of} />
        <Linked name={t("Reverts")} task={task.reverts} />
        <Linked name={t("Reverted by")} task={task.reverted_by} />
        {task.gated && (
          <Property name={t("Plan")} plain>
            {t("Needs approval")}
          </Property>
        )}
        {task.command && (
          <Property name={t("Command")} plain>
            <code className="text-xs wrap-anywhere">{[task.command.name, ...(task.command.args ?? [])].join(" ")}</code>
          </Property>
        )}
        {task.outcome && (
          <Property name={t("Outcome")} plain>
            {task.outcome}
          </Property>
        )}
        {task.attempts > 0 && (
          <Property name={t("Attempts")} plain>
            {task.attempts}
          </Property>
        )}
        {task.mr && (
          <Property name={t("Merge request")} plain>
            <Badge tone={task.mr.state === "merged" ? "accent" : task.mr.state === "open" ? "good" : "plain"}>
              {mrStates[task.mr.state]}
            </Badge>
            {task.mr.url?.startsWith("http") && (
              <a href={task.mr.url} target="_blank" rel="noreferrer" className="link">
                {t("Pull request")}
              </a>
            )}
          </Property>
        )}
        {task.cost_usd && (
          <Property name={t("Cost")} plain>
            {money(task.cost_usd)}
            {task.cost_usd !== task.own_cost_usd && <span className="text-muted">{t("with subtasks")}</span>}
          </Property>
        )}
        {task.outside && (
          <Property name={t("From outside")} plain>
            <Source {...task.outside} />
          </Property>
        )}
        <Property name={t("Created")} plain>
          {task.created_by} <Ago time={task.created_at} />
        </Property>
      </dl>
      {(task.waiting_for.length > 0 || unattendedText(task)) && (
        <ul aria-label={t("Why it waits")} className="flex flex-col gap-1.5 rounded-lg bg-sunken p-3">
          {task.waiting_for.length === 0 && (
            <li className={clsx("flex gap-2 wrap-anywhere", neglected(task) ? "text-warn" : "text-muted")}>
              <Hourglass className="mt-0.75 size-3.5" />
              {unattendedText(task)}
            </li>
          )}
          {task.waiting_for.map((wait, index) => (
            <li
              key={index}
              title={worded(wait.wording, waitText(wait))}
              className={clsx("flex gap-2 wrap-anywhere", needsPerson(wait) ? "text-warn" : "text-muted")}
            >
              <Hourglass className="mt-0.75 size-3.5" />
              {wait.task && wait.code !== "children" ? (
                <TaskLink task={wait.task} className="hover:underline">
                  {waitText(wait)}
                </TaskLink>
              ) : (
                waitText(wait)
              )}
            </li>
          ))}
        </ul>
      )}
      <Runs task={task} />
    </aside>
  );
}

function Property({ name, plain, children }: { name: string; plain?: boolean; children: ReactNode }) {
  return (
    <>
      <dt className="py-1.25 text-muted">{name}</dt>
      <dd className={clsx("flex min-h-7.5 flex-wrap items-center", plain && "gap-x-2 px-2")}>{children}</dd>
    </>
  );
}

function Linked({ name, task }: { name: string; task?: string }) {
  if (!task) return null;
  return (
    <Property name={name} plain>
      <TaskLink task={task} />
    </Property>
  );
}

interface RelatedProps {
  task: Task;
  name: string;
  keys: string[];
  single?: boolean;
  editable: boolean;
  onChange: (keys: string[]) => Promise<void>;
}

function Related({ task, name, keys, single, editable, onChange }: RelatedProps) {
  return (
    <Property name={name}>
      {keys.map((key) => (
        <span key={key} className="flex items-center pl-2">
          <TaskLink task={key} />
          {editable && (
            <Button
              icon={X}
              label={t("Remove {name}", { name: key })}
              className="*:size-3"
              onClick={() => onChange(keys.filter((other) => other !== key))}
            />
          )}
        </span>
      ))}
      {!(single && keys.length > 0) && (
        <TaskPicker
          task={task}
          label={name}
          look="row"
          disabled={!editable}
          onPick={(key) => void onChange([...new Set([...keys, key])]).catch(complain)}
        >
          <span className="text-muted">{keys.length > 0 ? <Plus className="size-3.5" /> : t("None")}</span>
        </TaskPicker>
      )}
    </Property>
  );
}

function Runs({ task }: { task: TaskDetail }) {
  const runs = usePages("run.list", { task: task.key });
  if (runs.items.length === 0) return null;
  return (
    <section aria-label={t("Runs")}>
      <h3 className="mb-1 flex justify-between font-medium">
        {t("Runs")}
        {task.own_cost_usd && <span className="font-normal text-muted">{money(task.own_cost_usd)}</span>}
      </h3>
      <div className="-mx-2">
        {runs.items.map((run) => (
          <RunRow key={run.id} run={run} by="member" />
        ))}
      </div>
      {runs.hasMore && (
        <Button look="ghost" onClick={runs.loadMore}>
          {t("Show more")}
        </Button>
      )}
    </section>
  );
}
