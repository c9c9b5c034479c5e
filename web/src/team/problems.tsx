import type { Member, Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Note } from "@/ui/status";

type Problem = Schemas["RunnerProblem"];

/** What runners cannot do. Every working agent of a runner reports the same, and an absent one's word may be old. */
export function RunnerProblems({ members }: { members: Member[] }) {
  const distinct = new Map<string, { problem: Problem; reporter: string }>();
  for (const member of members.filter((member) => member.online && !member.disabled && !member.no_token)) {
    for (const problem of member.runner_problems ?? []) {
      const key = JSON.stringify(problem);
      if (!distinct.has(key)) distinct.set(key, { problem, reporter: member.name });
    }
  }
  if (distinct.size === 0) return null;
  return (
    <ul aria-label={t("Problems of runners")} className="flex flex-col gap-2">
      {[...distinct].map(([key, { problem, reporter }]) => (
        <li key={key}>
          <Note tone="warn">
            <p className="font-medium">{heading(problem, reporter)}</p>
            {problem.code === "token" ? (
              <p>{t("Its token is wrong or revoked, or the member is disabled. The runner keeps trying.")}</p>
            ) : (
              <p className="font-mono text-xs whitespace-pre-wrap">{problem.text}</p>
            )}
          </Note>
        </li>
      ))}
    </ul>
  );
}

function heading({ code, agent = "" }: Problem, reporter: string) {
  return code === "reload"
    ? t("The runner of {reporter} refused its changed file, and keeps the earlier settings.", { reporter })
    : t("The runner of {reporter} has stopped the agent {agent}.", { reporter, agent });
}
