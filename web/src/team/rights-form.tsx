import { call } from "@/api/call";
import { useMayFor } from "@/api/rights";
import { levels } from "@/api/team";
import type { Member } from "@/api/types";
import { choice, flag, input, list, tick } from "@/edit/fields";
import { SettingsForm } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { levelNames } from "@/i18n/names";
import { SelectField, TextField, Tick } from "@/ui/field";
import { Section } from "@/ui/page";
import { budgetFields, BudgetFields } from "./budget";
import { ProjectScope, scope } from "./scope";

const fields = {
  level: choice(t("Level"), levelNames),
  capabilities: list(t("Capabilities")),
  projects: scope,
  runner: flag(t("May run checks and commands")),
  ...budgetFields,
};

export function RightsForm({ member }: { member: Member }) {
  const edit = useEdit(member, fields, { reads: "member.list", draft: `edit.member.${member.name}` });
  const { controls } = edit;
  const agent = member.kind === "agent";
  const offered = useMayFor(member.name)("make_owner") ? levels : levels.slice(0, -1);
  return (
    <Section title={t("Rights and limits")} card>
      <SettingsForm edit={edit} onSave={(change) => call("member.update", { member: member.name, ...change })}>
        <div className="grid gap-4 sm:grid-cols-2">
          <SelectField {...input(controls.level)} options={offered.map((level) => [level, levelNames[level]])} />
          <TextField {...input(controls.capabilities)} placeholder="go, frontend" />
          {agent && <BudgetFields controls={controls} />}
        </div>
        <ProjectScope {...controls.projects} />
        {agent && <Tick {...tick(controls.runner)} hint={member.commands.join(", ")} />}
      </SettingsForm>
    </Section>
  );
}
