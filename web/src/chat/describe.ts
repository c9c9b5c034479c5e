import type { Ask, BoardEvent } from "@/api/types";
import { t } from "@/i18n";
import { checkNames, endNames, statusNames, textNames } from "@/i18n/names";
import { noticeText, optionText, unfenced } from "@/i18n/notices";
import { worded } from "@/i18n/wordings";
import { describeChange } from "./changes";

/** A sentence for an event that is not a message, or nothing for one that would only repeat its neighbour. */
export function describe({ type, data, ...event }: BoardEvent): string | undefined {
  const name = event.actor ?? "Team Board";
  const { task } = event;
  const callback = { member: data.callback?.member, url: data.callback?.url };
  switch (type) {
    case "notice":
      return noticeText(data);
    case "task_created":
      return t("{name} created {task}: {title}", { name, task, title: data.task?.title });
    case "task_updated":
      if (data.changed) {
        const texts = Object.entries(textNames).filter(([field]) => data.changed?.includes(field));
        return t("{name} edited {task}: {texts}", {
          name,
          task,
          texts: texts.map(([, text]) => text.toLowerCase()).join(", "),
        });
      }
      // A take, a run's early end and a verdict have lines of their own.
      if (!data.from || !data.task || ["in_progress", "rejected"].includes(data.task.status)) return undefined;
      if (data.from === "in_progress" && data.task.status === "todo") return undefined;
      return t("{task} moved from {from} to {to}", {
        task,
        from: statusNames[data.from as keyof typeof statusNames],
        to: statusNames[data.task.status],
      });
    case "task_reviewed":
    case "mr_approved":
    case "mr_rejected": {
      const values = { name: data.review?.member || "Team Board", task };
      return data.review?.verdict === "approve"
        ? t("{name} approved {task}", values)
        : t("{name} asked for changes to {task}", values);
    }
    case "mr_created":
      return t("A merge request was opened for {task}", { task });
    case "mr_merged":
      return t("{task} was merged into {branch}", { task, branch: data.mr?.base_branch });
    case "check_reported":
      return (
        data.check &&
        t("Check {name} on {task}: {state}", {
          name: data.check.name,
          task,
          state: checkNames[data.check.state].toLowerCase(),
        })
      );
    case "run_started":
      if (data.run?.kind === "work") return t("{name} took {task}", { name: data.run.member, task });
      return data.run?.kind === "review"
        ? t("{name} began to review {task}", { name: data.run.member, task })
        : undefined;
    case "run_ended": {
      const { member, end_reason: end, reason, wording } = data.run ?? {};
      if (!end || end === "completed" || end === "asked") return undefined;
      return [
        t("A run of {name} ended: {how}", { name: member, how: endNames[end].toLowerCase() }),
        task,
        worded(wording, reason),
      ]
        .filter(Boolean)
        .join(" · ");
    }
    case "ask_created":
      if (data.ask?.to) return t("{name} asks {to}: {text}", { name, to: data.ask.to, text: unfenced(data.ask.text) });
      return (
        data.ask &&
        t("{name} asks: {text}", { name: data.ask.from ?? "Team Board", text: unfenced(noticeText(data.ask)) })
      );
    case "ask_updated":
      // The board's own Ask has gained or lost a task, which it shows itself.
      return data.ask?.from && t("The question passes to people: {text}", { text: unfenced(data.ask.text) });
    case "ask_answered":
      return (
        data.ask && t("{name} answered: {text}", { name: data.ask.answered_by ?? name, text: answerText(data.ask) })
      );
    case "ask_expired":
      return data.ask && t("No longer waits for an answer: {text}", { text: unfenced(noticeText(data.ask)) });
    case "agent_connected":
      return t("{name} connected", { name: data.member?.name ?? name });
    case "agent_offline":
      return t("{name} went offline", { name: data.member?.name ?? name });
    case "member_updated":
    case "project_updated":
    case "board_updated":
      return describeChange({ actor: event.actor, data });
    case "callback_created":
      return t("{name} added a callback for {member} to {url}", { name, ...callback });
    case "callback_updated":
      return data.callback?.state === "active"
        ? t("The callback for {member} to {url} works again", callback)
        : t("The callback for {member} to {url} is failing, and will be tried again", callback);
    case "callback_deleted":
      return t("{name} removed a callback for {member} to {url}", { name, ...callback });
    case "intake_created":
      return t("{name} added the intake “{label}”", { name, label: data.args?.label });
    case "intake_deleted":
      return t("{name} removed the intake “{label}”", { name, label: data.args?.label });
    case "message_deleted":
      return t("{name} deleted a message", { name });
    case "file_purged":
      return t("{name} erased a file for good", { name });
    case "history_purged":
      return t("{name} erased the earlier texts of {task}", { name, task });
    case "project_deleted":
      return t("{name} deleted the project {project}", { name, project: data.args?.project });
    case "file_updated":
      return data.deleted
        ? t("{name} removed {path}", { name, path: data.file?.path })
        : t("{name} saved {path}", { name, path: data.file?.path });
    default:
      return undefined;
  }
}

/** One of the tracker's own options reads as its button did. */
function answerText({ answer = "", from, kind, options, task_count }: Ask) {
  return options.includes(answer) && (!from || kind === "permission") ? optionText(answer, task_count) : answer;
}
