import { limits } from "@/api/limits";
import { usePages, useRead } from "@/api/query";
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
import { SearchNote } from "@/ui/search-note";
import { useSettled } from "@/ui/settled";
import { theme } from "@/ui/theme";
import { useNavigate } from "@tanstack/react-router";
import { Command } from "cmdk";
import {
  Bot,
  Box,
  ChevronDown,
  CircleDot,
  FileText,
  MessageSquare,
  Moon,
  Plus,
  RotateCw,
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
  const search = usePages("board.search", { q, limit: 20 }, { enabled: !!q, keep: true, fresh: true });
  const failure = text.trim() ? search.failure : null;
  const hits = text.trim() && !(failure && search.isKept) ? search.items : [];
  const commands = useCommands().filter((action) => action.name.toLowerCase().includes(text.trim().toLowerCase()));
  const navigate = useNavigate();

  function open({ kind, task, project, path, seq }: Hit) {
    if (kind === "file" && project)
      return navigate({ to: "/projects/$project/files", params: { project }, search: { path } });
    const place = { at: seq?.toString() };
    return task
      ? navigate({ to: "/tasks/$task", params: { task }, search: place })
      : navigate({ to: "/chat", search: place });
  }
  const rows: (Action & { hit?: Hit; stays?: boolean })[] = [
    ...commands,
    ...hits.map((hit) => ({ name: hit.title, icon: hitIcons[hit.kind], run: () => open(hit), hit })),
  ];
  if (failure) rows.push({ name: t("Try again"), icon: RotateCw, run: () => search.refetch(), stays: true });
  else if (hits.length > 0 && search.hasMore)
    rows.push({ name: t("Show more"), icon: ChevronDown, run: () => search.loadMore?.(), stays: true });
  // A row is known by its place, so the selection passes from "Show more" to the first hit that it brings.
  const ids = rows.map((_, index) => `${index} ${text}`.trim());
  const waiting = search.isPending || search.isKept || q !== text.trim();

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
        <SearchNote search={{ failure, waiting }} empty={rows.length === 0} className="px-4 pt-6 pb-3 text-center" />
        <Command.List label={t("Results")} className="max-h-[55vh] overflow-y-auto p-1.5">
          {rows.map(({ hit, stays, ...action }, index) => (
            <Command.Item
              key={ids[index]}
              value={ids[index]}
              className="option items-start gap-2.5 px-2.5 py-2"
              onSelect={() => {
                if (!stays) closeDialog();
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
