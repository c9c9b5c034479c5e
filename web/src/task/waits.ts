import type { Schemas, Task } from "@/api/types";
import { language, t } from "@/i18n";
import { moment } from "@/i18n/format";
import { worded } from "@/i18n/wordings";

type Wait = Schemas["Wait"];

/** Why a task waits, as a short label. A reason that needs more keeps the server's words. */
export function waitText({ code, text, task, subject, to, wording }: Wait): string {
  const time = subject && !Number.isNaN(Date.parse(subject)) ? moment(subject) : undefined;
  const wordings: Record<string, string | undefined> = {
    dependency: task && t("Waits for {task}", { task }),
    children: t("Waits for its subtasks"),
    plan: t("Waits for its plan to be approved"),
    ask: to ? t("Waits for an answer from {name}", { name: to }) : t("Waits for an answer"),
    not_before: time && t("Starts after {time}", { time }),
    backoff: time && t("Tries again at {time}", { time }),
    reserved: subject && t("Reserved for {name}", { name: subject }),
    paused: t("Paused"),
    archived: t("Its project is archived"),
    budget: t("Today's budget is spent"),
    capability: subject ? t("Nobody offers {name}", { name: subject }) : t("Nobody can take it"),
    check: subject && t("Waits for the check {name}", { name: subject }),
    ci: worded(wording, language === "en" ? text : t("Waits for CI")),
    agent_review: t("Waits for an agent's review"),
    human_review: t("Waits for a person's review"),
    merge: subject ? undefined : t("Waits to merge"),
  };
  return wordings[code] || worded(wording, text);
}

/** Whether only a person can end the wait. */
export const needsPerson = (wait: Wait) =>
  !wait.to && ["ask", "human_review", "capability", "budget"].includes(wait.code);

export const firstWait = (task: Task) => task.waiting_for.find(needsPerson) ?? task.waiting_for[0];

/** Why no agent is about to take a task that shows no other wait. */
export function unattendedText({ unattended, waiting_for, status }: Task): string | undefined {
  // A move shows at once, while the reason is still the one that was read.
  if (!unattended || waiting_for.length > 0 || (status !== "todo" && status !== "rejected")) return undefined;
  const { code, agents = [], until, stopped } = unattended;
  const values = { names: agents.join(", "), count: agents.length };
  if (agents.length === 0) return t("No agent takes such work");
  if (until) return t("{names} waits for its model until {time}", { ...values, time: moment(until) });
  if (stopped) return t("{names} is stopped|{names} are stopped", values);
  return {
    offline: t("{names} is offline|{names} are offline", values),
    paused: t("{names} is paused|{names} are paused", values),
    budget: t("{names} is out of budget|{names} are out of budget", values),
    busy: t("{names} is busy|{names} are busy", values),
  }[code];
}

/** Whether a ready task will go on waiting if nothing changes. Behind a busy agent, its turn will come. */
export const neglected = ({ unattended }: Task) => !!unattended?.agents && unattended.code !== "busy";
