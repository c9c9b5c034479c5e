import { useProjects } from "@/api/team";
import { t } from "@/i18n";
import { Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useState } from "react";

export const chosenProjects = (entries: Entries) => (entries.ticked("everywhere") ? null : entries.all("projects"));

/** The fields that say which projects a member sees. */
export function ProjectScope({ projects }: { projects?: string[] }) {
  const [everywhere, setEverywhere] = useState(!projects);
  const all = useProjects();
  return (
    <div className="flex flex-col gap-2">
      <Tick
        name="everywhere"
        label={t("Sees every project, future ones too")}
        checked={everywhere}
        onChange={(event) => setEverywhere(event.target.checked)}
      />
      {!everywhere &&
        all.map(({ key, name }) => (
          <Tick
            key={key}
            name="projects"
            value={key}
            label={name}
            defaultChecked={projects?.includes(key)}
            className="ml-6"
          />
        ))}
    </div>
  );
}
