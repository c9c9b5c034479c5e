import { useAllProjects } from "@/api/team";
import { oneOf, part, tick, type Control, type Field } from "@/edit/fields";
import { t } from "@/i18n";
import { Tick } from "@/ui/field";
import { useState } from "react";

interface Scope {
  everywhere: boolean;
  keys: string[];
}

const everywhere = t("Sees every project, future ones too");

/** A member's projects, where null is all of them. */
export const scope: Field<Scope, string[] | null> = {
  label: t("Projects"),
  show: (keys) => ({ everywhere: !keys, keys: keys ?? [] }),
  read: (typed) => (typed.everywhere ? null : typed.keys.toSorted()),
  say: (keys) => keys?.join(", ") ?? everywhere,
};

/** The fields that say which projects a member sees. */
export function ProjectScope(control: Control<Scope>) {
  // An archived project is shown only so that it can be taken away.
  const [had] = useState(control.value.keys);
  const all = useAllProjects().filter(({ key, archived }) => !archived || had.includes(key));
  return (
    <div className="flex flex-col gap-2">
      <Tick {...tick(part(control, "everywhere", everywhere))} />
      {!control.value.everywhere &&
        all.map(({ key, name }) => (
          <Tick key={key} {...tick(oneOf(part(control, "keys", control.label), key, name))} className="ml-6" />
        ))}
    </div>
  );
}
