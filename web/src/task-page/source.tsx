import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Ago } from "@/ui/time";

/** The issue or the intake that a task came from. */
export function Source({ source, url, reports = 0, reported_at }: Schemas["Outside"]) {
  if (url?.startsWith("http"))
    return (
      <a href={url} target="_blank" rel="noreferrer" className="link">
        {t("Issue {number}", { number: source })}
      </a>
    );
  return (
    <>
      <span className="wrap-anywhere">{source}</span>
      {reports > 1 && reported_at && (
        <span className="text-muted">
          {t("{count} report|{count} reports", { count: reports })}, <Ago time={reported_at} />
        </span>
      )}
    </>
  );
}
