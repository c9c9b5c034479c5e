import { t } from "@/i18n";
import { Tick } from "@/ui/field";

export const eventTypeNames = {
  message: t("Messages"),
  notice: t("Notices"),
  ask_created: t("Questions"),
  ask_answered: t("Answers"),
  task_created: t("New tasks"),
  task_updated: t("Task changes"),
  mr_merged: t("Merges"),
  check_reported: t("Checks"),
  run_ended: t("Ended runs"),
  agent_offline: t("Agents going offline"),
};

/** Checkboxes named "types". */
export function EventTypes({ label, chosen = [] }: { label: string; chosen?: string[] }) {
  return (
    <fieldset>
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="grid grid-cols-2 gap-1.5">
        {Object.entries(eventTypeNames).map(([type, name]) => (
          <Tick key={type} name="types" value={type} label={name} defaultChecked={chosen.includes(type)} />
        ))}
      </div>
    </fieldset>
  );
}
