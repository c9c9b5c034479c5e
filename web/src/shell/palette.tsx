import { limits } from "@/api/limits";
import { useRead } from "@/api/query";
import { useMay, useMayIn, useMayOnBoard, useProjectsAllowing } from "@/api/rights";
import { useProjects, useTeam } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { newProject } from "@/project/dialogs";
import { newTask } from "@/task/new-task";
import { addAgent, invite } from "@/team/dialogs";
import { boardPause, projectPause } from "@/team/pause";
import { closeDialog, Dialog, openDialog } from "@/ui/dialog";
import { perform, type Action } from "@/ui/menu";
import { useSettled } from "@/ui/settled";
import { theme } from "@/ui/theme";
import { useNavigate } from "@tanstack/react-router";
import { Command } from "cmdk";
import {
  Bot,
  Box,
  CircleDot,
  FileText,
  MessageSquare,
  Moon,
  Plus,
  Search,
  SquarePen,
  Sun,
  User,
  UserPlus,
} from "lucide-react";
import { useState } from "react";
import { places } from "./places";

export const openPalette = () => openDialog(<Palette />);

type Hit = Schemas["Hit"];
const hitIcons = { task: CircleDot, message: MessageSquare, file: FileText };

function Palette() {
  const [text, setText] = useState("");
  const [selected, setSelected] = useState("");
  const q = useSettled(text.trim());
  const search = useRead("board.search", { q, limit: 20 }, { enabled: !!q, keep: true, fresh: true });
  const hits = (text.trim() && search.data?.items) || [];
  const commands = useCommands().filter((action) => action.name.toLowerCase().includes(text.trim().toLowerCase()));
  const navigate = useNavigate();

  function open({ kind, task, project, path, seq }: Hit) {
    if (kind === "file" && project)
      return navigate({ to: "/projects/$project/files", params: { project }, search: { path } });
    return task
      ? navigate({ to: "/tasks/$task", params: { task } })
      : navigate({ to: "/chat", search: { at: String(seq) } });
  }
  const rows: (Action & { hit?: Hit })[] = [
    ...commands,
    ...hits.map((hit) => ({ name: hit.title, icon: hitIcons[hit.kind], run: () => open(hit), hit })),
  ];
  const ids = rows.map((row, index) => `${index} ${row.name}`.trim());

  return (
    <Dialog title={t("Search and commands")} shape="palette">
      <Command
        label={t("Search and commands")}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={ids.includes(selected) ? selected : ids[0]}
        onValueChange={setSelected}
      >
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="text-muted" />
          <Command.Input
            autoFocus
            {...limits.search}
            value={text}
            onValueChange={setText}
            placeholder={t("Search tasks, messages and files, or type a command")}
            className="h-12 min-w-0 flex-1 text-base outline-none"
          />
        </div>
        {rows.length === 0 && (
          <p className="px-4 pt-6 pb-3 text-center text-muted">
            {search.isFetching || q !== text.trim() ? t("Loading") : t("Nothing found")}
          </p>
        )}
        <Command.List label={t("Results")} className="max-h-[55vh] overflow-y-auto p-1.5">
          {rows.map(({ hit, ...action }, index) => (
            <Command.Item
              key={ids[index]}
              value={ids[index]}
              className="option items-start gap-2.5 px-2.5 py-2"
              onSelect={() => {
                closeDialog();
                perform(action);
              }}
            >
              <action.icon className="mt-0.5 text-muted" />
              <span className="min-w-0 flex-1">
                <span className="block truncate">{action.name}</span>
                {hit && hit.snippet !== hit.title && <Snippet hit={hit} />}
              </span>
              {hit && <span className="text-xs leading-5 text-muted">{hit.task ?? hit.project}</span>}
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

function Snippet({ hit }: { hit: Hit }) {
  return (
    <span className="line-clamp-2 text-xs text-muted">
      {hit.snippet.split(/([\p{L}\p{N}]+)/u).map((word, index) =>
        hit.matches.includes(word) ? (
          <mark key={index} className="bg-transparent font-semibold text-ink">
            {word}
          </mark>
        ) : (
          word
        ),
      )}
    </span>
  );
}

function useCommands(): Action[] {
  const navigate = useNavigate();
  const mayAdd = useMay("member.create");
  const pausable = useProjectsAllowing("pause");
  const paused = useRead("board.get", {}).data?.paused;
  return [
    useMayIn(undefined, "create_task") && { name: t("New task"), icon: SquarePen, run: () => newTask() },
    ...places.map(({ name, icon, to }) => ({ name, icon, run: () => navigate({ to }) })),
    ...useProjects().map(({ key, name }) => ({
      name: `${name} (${key})`,
      icon: Box,
      run: () => navigate({ to: "/projects/$project", params: { project: key } }),
    })),
    ...useTeam().map(({ name, kind }) => ({
      name: `@${name}`,
      icon: kind === "agent" ? Bot : User,
      run: () => navigate({ to: "/team/$member", params: { member: name } }),
    })),
    useMayOnBoard("create_project") && { name: t("New project"), icon: Plus, run: newProject },
    mayAdd && { name: t("Add agent"), icon: Bot, run: addAgent },
    mayAdd && { name: t("Invite a person"), icon: UserPlus, run: invite },
    useMayOnBoard("pause") && boardPause(paused),
    ...useProjects()
      .filter(({ key }) => pausable.includes(key))
      .map(projectPause),
    { name: t("Light theme"), icon: Sun, run: () => theme.set("light") },
    { name: t("Dark theme"), icon: Moon, run: () => theme.set("dark") },
  ].filter((action) => !!action);
}
