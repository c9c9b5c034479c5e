import { limits } from "@/api/limits";
import type { Policy } from "@/api/types";
import { t } from "@/i18n";
import { Choice, SelectField, TextField, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useState } from "react";

type Approvals = Pick<Policy, "human_approvals" | "agent_approvals">;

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

/** The three usual policies, in plain words. */
function PolicyChoice({ value, onChange }: { value: Approvals; onChange: (value: Approvals) => void }) {
  return (
    <Choice
      label={t("Who accepts finished work")}
      options={presets}
      value={`${value.human_approvals}/${value.agent_approvals}`}
      onChange={(preset) => onChange(approvalsOf(preset))}
    />
  );
}

/** Every field of a policy, for a form that readPolicy reads. */
export function PolicyFields({ policy }: { policy: Policy }) {
  const [approvals, setApprovals] = useState<Approvals>(policy);
  const count = (name: keyof Approvals, label: string) => (
    <TextField
      label={label}
      name={name}
      {...limits.approvals}
      required
      value={approvals[name]}
      onChange={(event) => setApprovals({ ...approvals, [name]: Number(event.target.value) })}
    />
  );
  return (
    <>
      <PolicyChoice value={approvals} onChange={setApprovals} />
      <div className="grid gap-4 sm:grid-cols-2">
        {count("human_approvals", t("Approvals by people"))}
        {count("agent_approvals", t("Approvals by agents"))}
        <TextField
          label={t("Checks")}
          name="checks"
          defaultValue={policy.checks.join(", ")}
          placeholder="test, lint"
          hint={t("Names of commands that runners offer.")}
        />
        <SelectField
          label={t("How to merge")}
          name="merge"
          defaultValue={policy.merge}
          options={[
            ["merge", t("Merge commit")],
            ["squash", t("Squash")],
          ]}
        />
      </div>
      <Tick name="ci" label={t("Require green CI in Gitea")} defaultChecked={policy.ci} />
    </>
  );
}

export function readPolicy(entries: Entries): Policy {
  return {
    human_approvals: entries.number("human_approvals") ?? 0,
    agent_approvals: entries.number("agent_approvals") ?? 0,
    checks: entries.list("checks"),
    ci: entries.ticked("ci"),
    merge: entries.text("merge") === "squash" ? "squash" : "merge",
  };
}
