import { useLiveRuns, useProject } from "@/api/team";
import { t } from "@/i18n";
import { useProjectOptions } from "@/task/pickers";
import { Button } from "@/ui/button";
import { Segments } from "@/ui/field";
import { Page } from "@/ui/page";
import { Picker } from "@/ui/picker";
import { Empty, Pending, Pulse } from "@/ui/status";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { ArrowDown, MessagesSquare } from "lucide-react";
import { useCallback, useState } from "react";
import { Composer } from "./composer";
import { useFeed } from "./feed";
import { History } from "./history";
import { useArrival, useReadMark } from "./read-mark";
import { useReply } from "./reply";

const views = [
  { value: "", label: t("All"), types: undefined },
  { value: "messages", label: t("Messages"), types: ["message", "message_edited"] },
  {
    value: "tasks",
    label: t("Tasks"),
    types: [
      "task_created",
      "task_updated",
      "task_reviewed",
      "mr_created",
      "mr_approved",
      "mr_rejected",
      "mr_merged",
      "check_reported",
    ],
  },
  {
    value: "alerts",
    label: t("Alerts"),
    types: ["notice", "ask_created", "ask_updated", "ask_answered", "run_ended", "agent_offline"],
  },
];

export function ChatPage() {
  const arrival = useArrival();
  return arrival ? (
    <Chat {...arrival} />
  ) : (
    <Page title={t("Chat")}>
      <Pending />
    </Page>
  );
}

function Chat({ firstUnread }: { firstUnread?: number }) {
  const search = useSearch({ from: "/app/chat" });
  const navigate = useNavigate();
  const change = (next: typeof search) => void navigate({ to: "/chat", search: { ...search, at: undefined, ...next } });
  const project = useProject(search.project);
  const view = views.find((view) => view.value === (search.show ?? ""));
  const at = Number(search.at) || undefined;
  // The read mark is one for the whole chat, so only a view of every message follows it and moves it.
  const whole = !search.project && (!search.show || search.show === "messages");
  const [jumps, setJumps] = useState(0);
  const catchUp = whole && !at && jumps === 0;
  const feed = useFeed({ project: search.project, types: view?.types }, catchUp ? firstUnread : at);
  const [seen, setSeen] = useState<{ seq: number; atEnd: boolean }>();
  const see = useCallback((seq: number, atEnd: boolean) => setSeen({ seq, atEnd }), []);
  const behind = seen?.atEnd === false && feed.events.length > 0;
  const jump = () => {
    setJumps(jumps + 1);
    if (at) change({});
  };
  const { replyTo, setReplyTo, stopReplying } = useReply(search.project ?? "");
  useReadMark(whole && !at ? seen?.seq : undefined);
  const replying = useLiveRuns().filter((run) => run.kind === "reply");

  const tools = (
    <Segments label={t("Show")} options={views} value={view?.value} onChange={(show) => change({ show })} />
  );
  const actions = (
    <Picker
      label={t("Project")}
      options={useProjectOptions(t("All projects"))}
      value={search.project ?? ""}
      onPick={(project) => change({ project: project || undefined })}
    />
  );
  return (
    <Page title={t("Chat")} actions={actions} tools={tools}>
      {feed.isPending || feed.error ? (
        <Pending {...feed} />
      ) : feed.events.length === 0 && !feed.hasMore && !feed.hasLater ? (
        <Empty
          icon={MessagesSquare}
          title={t("Nothing has been said yet")}
          text={t("People and agents talk here. Mention an agent with @ to wake it.")}
        />
      ) : (
        <History
          key={`${search.project} ${search.show} ${at} ${jumps}`}
          feed={feed}
          at={at}
          firstUnread={firstUnread}
          catchUp={catchUp}
          onSee={see}
          onReply={setReplyTo}
        />
      )}
      <div className="mx-auto w-full max-w-224 px-3 pb-3 md:px-6 md:pb-5">
        <div className="flex h-9 items-center gap-1.5 pl-1 text-xs text-muted">
          {replying.length > 0 && <Pulse />}
          <p className="flex-1 truncate">
            {replying.length > 0 && t("Replying now: {names}", { names: replying.map((run) => run.member).join(", ") })}
          </p>
          {(behind || at) && (
            <Button icon={ArrowDown} look="ghost" onClick={jump}>
              {t("Jump to the latest")}
            </Button>
          )}
        </div>
        <Composer
          project={search.project}
          placeholder={project ? t("Write to {project}…", { project: project.name }) : t("Write to the team…")}
          replyTo={replyTo}
          onCancelReply={stopReplying}
          onSent={() => {
            stopReplying();
            if (behind || at) jump();
          }}
        />
      </div>
    </Page>
  );
}
