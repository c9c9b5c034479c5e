import { hueOf } from "@/ui/avatar";
import { Box } from "lucide-react";

export function ProjectMark({ project }: { project: string }) {
  return <Box style={{ color: `oklch(0.62 0.15 ${hueOf(project)})` }} />;
}
