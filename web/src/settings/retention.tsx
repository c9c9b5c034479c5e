import { call } from "@/api/call";
import { useRead } from "@/api/query";
import { t } from "@/i18n";
import { moment, size } from "@/i18n/format";
import { confirmFirst } from "@/ui/dialog";
import { Section } from "@/ui/page";
import { Picker } from "@/ui/picker";
import { Row } from "@/ui/rows";
import { complain } from "@/ui/toast";

const usualDays = [30, 90, 180, 365];

const period = (count: number) => t("{count} day|{count} days", { count });

export function Retention() {
  const retention = useRead("retention.get", {}, { fresh: true }).data;
  if (!retention) return null;
  const { days, compacted_to, database_bytes } = retention;
  const choices = [...new Set([0, days, ...usualDays])].sort((a, b) => a - b);

  function choose(next: number) {
    const save = () => call("retention.update", { days: next });
    if (next === 0 || (days > 0 && next >= days)) return void save().catch(complain);
    confirmFirst(
      t("Keep routine events for {period}?", { period: period(next) }),
      t("Older ones are removed now, and this cannot be undone. Insights and reports do not change."),
      t("Remove older events"),
      save,
    );
  }

  return (
    <Section title={t("History")} text={t("Messages, verdicts and merges are always kept.")}>
      <ul className="card divide-y">
        <Row
          title={t("Keep routine events")}
          detail={t("Tasks being taken, runs starting and ending, agents connecting.")}
        >
          <Picker
            label={t("Keep routine events")}
            options={choices.map((value) => ({ value, name: value ? period(value) : t("For good") }))}
            value={days}
            onPick={choose}
          />
        </Row>
        <Row
          title={t("Size of the database")}
          detail={compacted_to && t("Routine events up to {time} have been removed.", { time: moment(compacted_to) })}
        >
          <span className="px-1 text-muted">{size(database_bytes)}</span>
        </Row>
      </ul>
    </Section>
  );
}
