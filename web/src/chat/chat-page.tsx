import { call } from "@/api/call";
import { useInbox, useLiveRuns, useProject } from "@/api/team";
import { t } from "@/i18n";
import { refresh } from "@/live/refresh";
import { useProjectOptions } from "@/task/pickers";
import { Button } from "@/ui/button";
import { Segments } from "@/ui/field";
import { Page } from "@/ui/page";
import { Picker } from "@/ui/picker";
import { Empty, Pending, Pulse } from "@/ui/status";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { ArrowDown, MessagesSquare } from "lucide-react";
import { useEffect, useState } from "react";
import { Composer } from "./composer";
import { useFeed } from "./feed";
import { History } from "./history";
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

/** How many later events a link to one message shows. */
const context = 30;

export function ChatPage() {
  const search = useSearch({ from: "/app/chat" });
  const navigate = useNavigate();
  const change = (next: typeof search) => void navigate({ to: "/chat", search: { ...search, at: undefined, ...next } });
  const project = useProject(search.project);
  const view = views.find((view) => view.value === (search.show ?? ""));
  const at = Number(search.at) || undefined;
  const feed = useFeed({ project: search.project, types: view?.types, before: at && at + context });
  const { replyTo, setReplyTo, stopReplying } = useReply(search.project ?? "");
  const readUpTo = useReadMark(
    search.project || at || (search.show && search.show !== "messages") ? undefined : feed.events.at(-1)?.seq,
  );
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
      ) : feed.events.length === 0 && !feed.hasMore ? (
        <Empty
          icon={MessagesSquare}
          title={t("Nothing has been said yet")}
          text={t("People and agents talk here. Mention an agent with @ to wake it.")}
        />
      ) : (
        <History
          key={`${search.project} ${search.show} ${at}`}
          events={feed.events}
          hasEarlier={feed.hasMore}
          loadEarlier={feed.loadMore}
          at={at}
          readUpTo={readUpTo}
          onReply={setReplyTo}
        />
      )}
      <div className="mx-auto w-full max-w-224 px-3 pb-3 md:px-6 md:pb-5">
        <p className="flex h-6 items-center gap-1.5 px-1 text-xs text-muted">
          {replying.length > 0 && <Pulse />}
          {replying.length > 0 && t("Replying now: {names}", { names: replying.map((run) => run.member).join(", ") })}
        </p>
        {at && (
          <Button icon={ArrowDown} className="mb-2 w-full" onClick={() => change({})}>
            {t("Jump to the latest")}
          </Button>
        )}
        <Composer
          project={search.project}
          placeholder={project ? t("Write to {project}…", { project: project.name }) : t("Write to the team…")}
          replyTo={replyTo}
          onCancelReply={stopReplying}
          onSent={() => {
            stopReplying();
            if (at) change({});
          }}
        />
      </div>
    </Page>
  );
}

/** Marks the chat as read up to `seq` while the page is in view. Returns the mark as it stood on arrival. */
function useReadMark(seq?: number) {
  const inbox = useInbox().data;
  const [arrival, setArrival] = useState<number>();
  if (inbox && arrival === undefined) setArrival(inbox.unread > 0 ? inbox.read.chat : Infinity);
  const behind = seq !== undefined && !!inbox?.unread && seq > inbox.read.chat;
  useEffect(() => {
    if (!behind) return;
    // A mark that fails is made again with the next message.
    const mark = () =>
      void (
        document.hidden ||
        call("inbox.read", { chat: seq }).then(
          () => refresh("inbox.list"),
          () => undefined,
        )
      );
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [behind, seq]);
  return arrival ?? Infinity;
}
