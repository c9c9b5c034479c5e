import { usePages } from "@/api/query";
import { Avatar } from "@/ui/avatar";

/** Who submitted a task's latest revision. */
export function Author({ task }: { task: string }) {
  const run = usePages("run.list", { task }).items.find((run) => run.kind === "work" && run.end_reason === "completed");
  return (
    run && (
      <span className="flex items-center gap-1.5">
        <Avatar name={run.member} />
        {run.member}
      </span>
    )
  );
}
