import { limits } from "@/api/limits";
import type { Member } from "@/api/types";
import { amount, input, type Controls } from "@/edit/fields";
import { t } from "@/i18n";
import { money } from "@/i18n/format";
import { TextField } from "@/ui/field";
import { Progress } from "@/ui/status";
import { clsx } from "clsx";

export const budgetFields = {
  "daily_budget.runs": amount(t("Runs a day")),
  "daily_budget.cost_usd": amount(t("Dollars a day")),
  "daily_budget.tasks": amount(t("Unrequested tasks a day")),
};

export function BudgetFields({ controls }: { controls: Controls<typeof budgetFields> }) {
  return (
    <>
      <TextField {...input(controls["daily_budget.runs"])} {...limits.dailyRuns} placeholder={t("No limit")} />
      <TextField {...input(controls["daily_budget.cost_usd"])} {...limits.dailyCost} placeholder={t("No limit")} />
      <TextField {...input(controls["daily_budget.tasks"])} {...limits.dailyTasks} placeholder={t("No limit")} />
    </>
  );
}

/** What an agent has used today, against its budget. The bar shows the limit that is nearer. */
export function SpentToday({ member }: { member: Member }) {
  const { runs, cost_usd: cost } = member.spent_today ?? { runs: 0, cost_usd: 0 };
  const { runs: mostRuns, cost_usd: mostCost } = member.daily_budget;
  const shares = [shareOf(runs, mostRuns), shareOf(cost, mostCost)].filter((share) => share !== undefined);
  const share = Math.max(0, ...shares);
  const text = t("Today: {cost}, {runs}", {
    cost: mostCost === undefined ? money(cost) : t("{done} of {total}", { done: money(cost), total: money(mostCost) }),
    runs:
      mostRuns === undefined
        ? t("{count} run|{count} runs", { count: runs })
        : t("{runs} of {count} run|{runs} of {count} runs", { runs, count: mostRuns }),
  });
  return (
    <div className={clsx("flex flex-wrap items-center gap-x-2 text-xs", share === 1 ? "text-warn" : "text-muted")}>
      {text}
      {shares.length > 0 && <Progress label={t("Today's budget")} share={share} />}
    </div>
  );
}

function shareOf(spent: number, most?: number) {
  if (most === undefined) return undefined;
  return spent >= most ? 1 : spent / most;
}
