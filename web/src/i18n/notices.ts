import { language, t } from ".";

interface Worded {
  text?: string;
  code?: string;
  args?: Record<string, string>;
  task_count?: number;
}

type Args = Record<string, string | undefined>;

const budgetSpent = (name?: string) =>
  t("{name} has used today's budget. No run starts until tomorrow, or until the budget is raised.", { name });

const lastEnds: Args = {
  completed: t("The last submission was sent back."),
  expired: t("The last run stopped responding, so its runner may be down."),
  failed: t("The last run failed."),
  released: t("The agent gave it back."),
  stopped: t("The last run was stopped by a model."),
};

/** By the code of a notice, or of an Ask from the tracker itself. */
const wordings: Record<string, ((args: Args) => string) | undefined> = {
  account_unlinked: (args) =>
    t(
      "The Gitea account {account} is linked to no member, so what it did does not count. An owner can link it on the member's page.",
      args,
    ),
  attempts: ({ attempts, end = "", reason }) =>
    [
      t("All attempts are used ({attempts}).", { attempts }),
      lastEnds[end],
      reason && `«${reason}»`,
      t("Any answer starts the count again, and the next run reads it."),
    ]
      .filter(Boolean)
      .join(" "),
  branch_protected: (args) => t("{member} protected the branch {branch}.", args),
  budget_member: ({ member }) => budgetSpent(member),
  budget_project: ({ project }) => budgetSpent(project),
  budget_zero: ({ budget }) => t("Work waits, since the daily budget of {name} is 0.", { name: budget }),
  fruitless: () => t("Several runs ended with no verdict. Their transcripts say why; answer to try again."),
  rerun: () =>
    t(
      "A command was interrupted, or its result was sent back. It may have had its effect, so it runs again only if you answer.",
    ),
  pull_refused: (args) => t("{url} is not taken as this task's submission: {reason}", args),
  callback_failed: (args) => t("The callback of {member} to {host} was given up: {error}", args),
  ci_silent: () => t("CI has not finished in time. Start it again, or take CI out of the policy."),
  command_parked: () => t("The task has a command, so it stays in the backlog until a person starts it."),
  commits_kept: (args) =>
    t("The submission lacks commits that were pushed to its branch. They are kept on {branch}.", args),
  files_kept: (args) => t("These files changed during the merge, so this task's versions stay drafts: {paths}", args),
  login: (args) =>
    t(
      "{member} is paused, since its model refused the login. Mend it on the runner's host, then answer to resume. {reason}",
      args,
    ),
  merged_untested: (args) => t("{branch} moved while Gitea was merging, so this combination was not tested.", args),
  change_differs: (args) =>
    t(
      "{branch} has changed so that merging this work would do something other than what was shown. It is a new revision, which needs its own review.",
      args,
    ),
  merge_refused: (args) =>
    t(
      "The repository refuses the merge. Remove the cause, or merge the change by hand; the tracker keeps trying. The reason: {reason}",
      args,
    ),
  merged_unshown: (args) =>
    t(
      "{branch} changed while Gitea was merging {task}, and the commit {commit} differs from what was approved. Look at it, and revert it if need be.",
      args,
    ),
  repository_stuck: (args) =>
    t(
      "Work waits because the repository cannot be used. Mend it, or change the project's settings; the tracker keeps trying. The reason: {reason}",
      args,
    ),
  squashed_commits: (args) =>
    t("The merge was a squash, since the branch began from commits that {branch} no longer has.", args),
  squashed_files: (args) =>
    t(
      "The merge was a squash, to keep out of the history of {branch} what the branch's commits hold and the approved result lacks, in these files: {files}",
      args,
    ),
  outage: (args) => t("{member} cannot reach its model, and will try again by itself. {reason}", args),
  reply_failed: (args) => t("{member} keeps failing to answer its messages. Try again, or skip them? {reason}", args),
  repository_fault: (args) => t("The repository cannot be used: {error}", args),
  schedule_failed: (args) => t("The schedule of {template} started nothing: {error}", args),
  task_budget: (args) =>
    t(
      "{member} was refused more tasks. The most that the budget of {budget} allows in a day, with no request from a person: {limit}.",
      args,
    ),
  task_limit: (args) =>
    t("{member} was refused more tasks. The most that agents may make for one request: {limit}.", args),
  template_deleted: (args) => t("{member} deleted the template {template}.", args),
  template_stored: (args) => t("{member} stored the template {template}.", args),
  unnamed_check: (args) =>
    t(
      "An agent added the check {check}, which no person has named. Allow runners to execute that command for this work, or skip the check?",
      args,
    ),
  verdict_refused: (args) => t("The review by {account} in Gitea does not count. {reason} {remarks}", args),
  verdict_stale: (args) =>
    t("The review by {account} in Gitea is of an earlier commit, so it does not count. {remarks}", args),
  wake_limit: (args) =>
    t("Agents have reached the limit on waking each other ({limit}). They rest until a person writes.", args),
};

/** The Asks that one cause opens for any number of tasks. */
const sharedCauses: Record<string, ((args: Args, count: number) => string) | undefined> = {
  dependency_cancelled({ dependency, cancelled = dependency }, count) {
    if (count > 1)
      return t(
        "{cancelled} was cancelled, and {count} task depends on it or on its subtasks. Continue without what was cancelled, or cancel this task too?|{cancelled} was cancelled, and {count} tasks depend on it or on its subtasks. Continue without what was cancelled, or cancel these tasks too?",
        { cancelled, count },
      );
    return cancelled === dependency
      ? t("The task depends on {dependency}, which was cancelled. Continue without it, or cancel this one too?", {
          dependency,
        })
      : t(
          "The task depends on {dependency}, which was cancelled with {cancelled}. Continue without it, or cancel this one too?",
          { dependency, cancelled },
        );
  },
  no_capability(args, count) {
    const needs = [args.assignee && `@${args.assignee}`, args.needs].filter(Boolean).join(", ");
    if (count < 2)
      return needs
        ? t("No member can take the task, which needs: {needs}. Add or change a member, or edit the task.", { needs })
        : t("No member can take the task. Add or change a member.");
    return needs
      ? t(
          "{count} task needs what no member offers: {needs}. Add or change a member, or edit the task.|{count} tasks need what no member offers: {needs}. Add or change a member, or edit the tasks.",
          { needs, count },
        )
      : t(
          "{count} task has no member who can take it. Add or change a member.|{count} tasks have no member who can take them. Add or change a member.",
          { count },
        );
  },
  no_check({ check }, count) {
    const lack =
      count > 1
        ? t(
            "{count} task needs the check {check}, which no runner offers.|{count} tasks need the check {check}, which no runner offers.",
            { check, count },
          )
        : t("No runner offers the check {check}.", { check });
    return `${lack} ${t("Add the command to a runner that may run checks, or change the policy.")}`;
  },
  no_reviewer({ kind }, count) {
    if (kind === "agent")
      return count > 1
        ? t(
            "{count} task needs a review by an agent that did not work on it. Add a reviewer, or change the policy.|{count} tasks need a review by an agent that did not work on them. Add a reviewer, or change the policy.",
            { count },
          )
        : t("The task needs a review by an agent that did not work on it. Add a reviewer, or change the policy.");
    return count > 1
      ? t(
          "{count} task needs more people's approvals than the team can give. Invite a person, or change the policy.|{count} tasks need more people's approvals than the team can give. Invite a person, or change the policy.",
          { count },
        )
      : t("The task needs more people's approvals than the team can give. Invite a person, or change the policy.");
  },
};

/**
 * The tracker's own words in the reader's language. The server writes English, which also serves for an unknown code.
 * An Ask with a shared cause is worded here in English too, so that its words follow the count of its tasks.
 */
export function noticeText({ text = "", code = "", args = {}, task_count = 0 }: Worded): string {
  if (language === "en") return (task_count > 0 && sharedCauses[code]?.(args, task_count)) || text;
  return (sharedCauses[code]?.(args, task_count) ?? wordings[code]?.(args))?.trim() || text;
}

const options: Record<string, string | undefined> = {
  allow: t("Allow"),
  cancel: t("Cancel task"),
  continue: t("Continue without it"),
  deny: t("Deny"),
  ok: t("Got it"),
  retry: t("Try again"),
  skip: t("Skip"),
};

/** An answer that the tracker itself offers, for an Ask about `count` tasks. */
export const optionText = (option: string, count = 1) =>
  option === "cancel" && count > 1
    ? t("Cancel {count} task|Cancel {count} tasks", { count })
    : (options[option] ?? option);

/** Runners send a command or a diff as one Markdown code block. */
export const unfenced = (text: string) => /^(`{3,})(?:sh|diff)?\n([\s\S]*)\n\1$/.exec(text)?.[2] ?? text;
