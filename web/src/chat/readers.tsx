import { reachable, useMe, useMembers } from "@/api/team";
import { t } from "@/i18n";
import { Eye } from "lucide-react";

const mostNamed = 5;

/** Says who can read what is written in a project, or with none in the team's room. */
export function Readers({ project }: { project?: string }) {
  const me = useMe();
  const others = useMembers().filter((member) => member.name !== me.name && reachable(member, project));
  const named = (bridges: boolean) =>
    others
      .filter(({ kind }) => (kind === "bridge") === bridges)
      .toSorted((a, b) => Number(a.kind === "agent") - Number(b.kind === "agent"))
      .map(({ name }) => name);
  const [readers, bridges] = [named(false), named(true)];
  return (
    <p className="flex items-start gap-1.5 border-t px-3 py-1 text-xs text-muted" title={project && readers.join(", ")}>
      <Eye className="mt-0.5 size-3 shrink-0" />
      <span>
        {project ? inProject(project, readers) : t("Everyone on the board can read this, whatever their projects.")}{" "}
        {bridges.length > 0 && t("It may also be copied to {names}.", { names: bridges.join(", ") })}
      </span>
    </p>
  );
}

function inProject(project: string, readers: string[]) {
  const values = { project, names: readers.slice(0, mostNamed).join(", "), count: readers.length - mostNamed };
  if (readers.length === 0) return t("Only you see {project} so far.", values);
  return values.count > 0
    ? t("Read in {project} by {names} and {count} more.", values)
    : t("Read in {project} by {names}.", values);
}
