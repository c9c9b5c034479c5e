import { call } from "@/api/call";
import { t } from "@/i18n";
import { confirmFirst } from "@/ui/dialog";

export function purgeHistory(task: string) {
  confirmFirst(
    t("Erase the earlier texts of {task}?", { task }),
    t(
      "Its earlier titles, descriptions and criteria are erased, with the transcripts that quote them. Its present text stays. This cannot be undone.",
    ),
    t("Erase"),
    () => call("task.purge_history", { task }),
  );
}
