import { limits } from "@/api/limits";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";

export const readBudget = (entries: Entries) => ({
  runs: entries.number("runs"),
  cost_usd: entries.number("cost_usd"),
  tasks: entries.number("tasks"),
});

export function BudgetFields({ budget }: { budget?: Schemas["Budget"] }) {
  return (
    <>
      <TextField
        label={t("Runs a day")}
        name="runs"
        {...limits.dailyRuns}
        placeholder={t("No limit")}
        defaultValue={budget?.runs}
      />
      <TextField
        label={t("Dollars a day")}
        name="cost_usd"
        {...limits.dailyCost}
        placeholder={t("No limit")}
        defaultValue={budget?.cost_usd}
      />
      <TextField
        label={t("Unrequested tasks a day")}
        name="tasks"
        {...limits.dailyTasks}
        placeholder={t("No limit")}
        defaultValue={budget?.tasks}
      />
    </>
  );
}
