import { limits } from "@/api/limits";
import type { Policy } from "@/api/types";
import { amount, choice, flag, input, lines, list, tick, type Controls } from "@/edit/fields";
import { t } from "@/i18n";
import { Choice, SelectField, TextArea, TextField, Tick } from "@/ui/field";

const mergeNames = { merge: t("Merge commit"), squash: t("Squash") };

const approvalsOf = (preset: string) => ({ human_approvals: Number(preset[0]), agent_approvals: Number(preset[2]) });

const presets = [
  { value: "1/0", label: t("I approve"), hint: t("Nothing merges until a person has approved it.") },
  {
    value: "1/1",
    label: t("An agent reviews, then I do"),
    hint: t("You see only work that a reviewer agent has passed."),
  },
  {
    value: "0/1",
    label: t("An agent reviews and it merges"),
    hint: t("Work goes on while you sleep. You are called only when it is stuck."),
  },
];

/** The policy that a choice of StartingPolicyChoice stands for. */
export function startingPolicy(choice: string): Partial<Policy> {
  return choice === "features" ? { ...approvalsOf("1/1"), merge: "squash" } : approvalsOf(choice);
}

export function StartingPolicyChoice(props: { value: string; onChange: (choice: string) => void }) {
  const features = {
    value: "features",
    label: t("Agents build and review; I approve each feature"),
    hint: t("A whole feature is built on its own branch overnight, and lands as one commit."),
  };
  return <Choice label={t("Who accepts finished work")} options={[features, ...presets]} {...props} />;
}

export const policyFields = {
  "policy.human_approvals": amount(t("Approvals by people")),
  "policy.agent_approvals": amount(t("Approvals by agents")),
  "policy.checks": list(t("Checks")),
  "policy.merge": choice(t("How to merge"), mergeNames),
  "policy.ci": flag(t("Require green CI")),
  "policy.ci_optional": lines(t("CI jobs that may be skipped")),
};

/** Every field of a policy, after the three usual ones in plain words. */
export function PolicyFields({ controls }: { controls: Controls<typeof policyFields> }) {
  const [people, agents] = [controls["policy.human_approvals"], controls["policy.agent_approvals"]];
  function choose(preset: string) {
    const approvals = approvalsOf(preset);
    people.onChange(String(approvals.human_approvals));
    agents.onChange(String(approvals.agent_approvals));
  }
  return (
    <>
      <Choice
        label={t("Who accepts finished work")}
        options={presets}
        value={`${people.value}/${agents.value}`}
        onChange={choose}
      />
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField {...input(people)} {...limits.approvals} required />
        <TextField {...input(agents)} {...limits.approvals} required />
        <TextField
          {...input(controls["policy.checks"])}
          placeholder="test, lint"
          hint={t("Names of commands that runners offer.")}
        />
        <SelectField {...input(controls["policy.merge"])} options={Object.entries(mergeNames)} />
      </div>
      <Tick {...tick(controls["policy.ci"])} />
      {controls["policy.ci"].value && (
        <TextArea
          {...input(controls["policy.ci_optional"])}
          rows={2}
          placeholder="*deploy*"
          hint={t("One name to a line, with * for any text. Such a job may be skipped, but may not fail.")}
        />
      )}
    </>
  );
}
