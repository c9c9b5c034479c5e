import { oneOf, tick, type Control } from "@/edit/fields";
import { t } from "@/i18n";
import { Tick } from "@/ui/field";

const eventTypeNames = {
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

/** A type that it does not list stays as it was. */
export function EventTypes(control: Control<string[]>) {
  return (
    <fieldset>
      <legend className="mb-1.5 font-medium">{control.label}</legend>
      <div className="grid grid-cols-2 gap-1.5">
        {Object.entries(eventTypeNames).map(([type, name]) => (
          <Tick key={type} {...tick(oneOf(control, type, name))} />
        ))}
      </div>
    </fieldset>
  );
}
