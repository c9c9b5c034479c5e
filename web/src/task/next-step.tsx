import { useTaskRights } from "@/api/rights";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { CornerUpLeft, Hand, Send } from "lucide-react";
import { useMove } from "./actions";

/** The steps of a person's own work: taking a task, then submitting it or giving it back. */
export function NextStep({ task }: { task: Task }) {
  const { may } = useTaskRights(task);
  const move = useMove();
  if (may("take")) {
    return (
      <Button icon={Hand} look="primary" onClick={() => move(task, "in_progress")}>
        {t("Take")}
      </Button>
    );
  }
  return (
    <>
      {may("release") && (
        <Button icon={CornerUpLeft} className="max-sm:hidden" onClick={() => move(task, "todo")}>
          {t("Give back")}
        </Button>
      )}
      {may("submit") && (
        <Button icon={Send} look="primary" onClick={() => move(task, "in_review")}>
          <span className="max-sm:hidden">{t("Submit for review")}</span>
          <span className="sm:hidden">{t("Submit")}</span>
        </Button>
      )}
    </>
  );
}
