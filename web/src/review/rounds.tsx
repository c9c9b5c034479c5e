import type { TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { Markdown } from "@/ui/markdown";
import { Ago } from "@/ui/time";

/** What each rework changed. It stands under the result, which describes the whole. */
export function Rounds({ task: { rounds } }: { task: TaskDetail }) {
  if (!rounds?.length) return null;
  return (
    <ol aria-label={t("Rework")} className="flex flex-col gap-3">
      {rounds.map((round) => (
        <li key={round.revision} className="border-l-2 border-edge pl-3">
          <p className="flex gap-2 text-xs text-muted">
            {t("Reworked by {name}", { name: round.member })}
            <Ago time={round.at} />
          </p>
          <Markdown text={round.note} />
        </li>
      ))}
    </ol>
  );
}
