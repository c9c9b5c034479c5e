import { call } from "@/api/call";
import { cache } from "@/api/query";
import type { Member, Project } from "@/api/types";
import { t } from "@/i18n";
import type { Action } from "@/ui/menu";
import { Pause, Play } from "lucide-react";

export async function pauseBoard(paused: boolean) {
  cache.setQueryData(["board.get", {}], await call("board.update", { paused }));
}

export function boardPause(paused = false): Action {
  return {
    name: paused ? t("Resume everything") : t("Pause everything"),
    icon: paused ? Play : Pause,
    run: () => pauseBoard(!paused),
  };
}

export function projectPause({ key, name, paused }: Project): Action {
  return {
    name: paused ? t("Resume {name}", { name }) : t("Pause {name}", { name }),
    icon: paused ? Play : Pause,
    run: () => call("project.update", { project: key, paused: !paused }),
  };
}

export function memberPause({ name, paused }: Member): Action {
  return {
    name: paused ? t("Resume") : t("Pause"),
    icon: paused ? Play : Pause,
    run: () => call("member.update", { member: name, paused: !paused }),
  };
}
