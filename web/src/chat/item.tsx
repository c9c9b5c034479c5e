import { useRead } from "@/api/query";
import { useMayTalk } from "@/api/rights";
import { useMe } from "@/api/team";
import type { BoardEvent } from "@/api/types";
import { SpokenAnswer } from "@/ask/spoken";
import { AskTasks } from "@/ask/tasks";
import { UnsentAnswer } from "@/ask/unsent";
import { t } from "@/i18n";
import { clock, moment } from "@/i18n/format";
import { EarlierLink } from "@/task/earlier";
import { StatusIcon } from "@/task/icons";
import { TaskLink } from "@/task/link";
import { Avatar, RosterContext } from "@/ui/avatar";
import { Button } from "@/ui/button";
import { openDialog } from "@/ui/dialog";
import { Badge } from "@/ui/status";
import { Ago } from "@/ui/time";
import { MessageBody } from "@/voice/recordings";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import {
  Check,
  CornerUpLeft,
  Dot,
  FileText,
  FlaskConical,
  GitMerge,
  GitPullRequest,
  Hand,
  Info,
  Pencil,
  Play,
  Reply,
  Undo2,
  type LucideIcon,
} from "lucide-react";
import { memo, use } from "react";
import { EraseButton } from "./delete";
import { describe } from "./describe";
import { EditMessage } from "./edit-message";

interface Props {
  event: BoardEvent;
  /** Inside a task's thread, which need not name the task and has no date lines. */
  inThread?: boolean;
  onReply?: (event: BoardEvent) => void;
}

export const authorOf = (event: BoardEvent) => event.data.guest ?? event.actor ?? "Team Board";

export const FeedItem = memo(function FeedItem(props: Props) {
  return props.event.type === "message" ? <Message {...props} /> : <Happening {...props} />;
});

const onHover = "opacity-0 group-hover:opacity-100 focus-within:opacity-100 pointer-coarse:opacity-100";

function Message({ event, inThread, onReply }: Props) {
  const { guest, reply_to, edited_at, steer } = event.data;
  const author = authorOf(event);
  const me = useMe().name;
  const mayTalk = useMayTalk(event.project);
  const agent = !guest && use(RosterContext).get(author)?.kind === "agent";
  return (
    <article aria-label={author} className="group relative flex gap-3 rounded-lg p-2 hover:bg-sunken">
      <Avatar name={author} size="medium" />
      <div className="flex min-w-0 flex-1 flex-col gap-0.5">
        <div className="flex flex-wrap items-center gap-x-2 text-xs text-muted">
          <span className="text-sm font-semibold text-ink">{author}</span>
          {agent && <Badge>{t("Agent")}</Badge>}
          {guest && <Badge tone="warn">{t("Guest")}</Badge>}
          {steer && <Badge tone="accent">{t("Steering")}</Badge>}
          {event.via && <span>{t("via {name}", { name: event.via })}</span>}
          {!inThread && (event.task ? <TaskLink task={event.task} className="link" /> : event.project)}
          <When event={event} inThread={inThread} />
          {edited_at && <span>{t("edited")}</span>}
        </div>
        {reply_to && <Quote seq={reply_to} />}
        <MessageBody message={event} />
      </div>
      <div className={clsx("absolute top-0.5 right-1 flex", onHover)}>
        <EraseButton event={event} />
        {mayTalk && onReply && (
          <>
            {author === me && !guest && (
              <Button
                icon={Pencil}
                label={t("Edit message")}
                onClick={() => openDialog(<EditMessage message={event} />)}
              />
            )}
            <Button icon={Reply} label={t("Reply")} onClick={() => onReply(event)} />
          </>
        )}
      </div>
    </article>
  );
}

function When({ event, inThread }: Props) {
  if (inThread) return <Ago time={event.at} />;
  return (
    <Link
      to="/chat"
      search={{ at: String(event.seq) }}
      title={moment(event.at)}
      className="shrink-0 text-xs text-muted hover:underline"
    >
      {clock(event.at)}
    </Link>
  );
}

/** An event's words as they are now. `known` is an earlier copy, which serves until it has been read. */
export function Quotation({ seq, known }: { seq: number; known?: BoardEvent }) {
  const page = useRead("event.list", { before: seq + 1, limit: 1 }).data;
  const quoted = page?.items.find((event) => event.seq === seq) ?? known;
  if (page && !quoted) return <span className="flex-1 truncate italic">{t("This event is not available")}</span>;
  if (quoted?.type === "erased") return <span className="flex-1 truncate italic">{t("Deleted message")}</span>;
  return (
    <span className="flex-1 truncate">
      {quoted &&
        `${authorOf(quoted)}: ${quoted.data.text ?? describe(quoted) ?? (quoted.data.voice ? t("Voice note") : "")}`}
    </span>
  );
}

function Quote({ seq }: { seq: number }) {
  return (
    <p className="flex h-5 items-center gap-1.5 text-xs text-muted">
      <CornerUpLeft className="size-3" />
      <Quotation seq={seq} />
    </p>
  );
}

const icons: Record<string, LucideIcon | undefined> = {
  notice: Info,
  check_reported: FlaskConical,
  mr_created: GitPullRequest,
  mr_merged: GitMerge,
  run_started: Play,
  ask_created: Hand,
  ask_updated: Hand,
  ask_answered: Reply,
  file_updated: FileText,
};

function Happening({ event, inThread }: Props) {
  const { review, task, ask } = event.data;
  const Icon = review ? (review.verdict === "approve" ? Check : Undo2) : (icons[event.type] ?? Dot);
  const sentence = describe(event) ?? "";
  const at = event.task && !inThread ? sentence.indexOf(event.task) : -1;
  const loud = event.type === "notice" || (ask?.state === "open" && !ask.to);
  return (
    <div className={clsx("group flex gap-3 px-2 py-1", loud ? "text-warn" : "text-muted")}>
      <span className="grid h-5 w-7 shrink-0 place-items-center *:size-3.5">
        {task && ["task_created", "task_updated"].includes(event.type) ? <StatusIcon status={task.status} /> : <Icon />}
      </span>
      <div className="min-w-0">
        <p className="line-clamp-4 wrap-anywhere">
          {at < 0 ? sentence : sentence.slice(0, at)}
          {event.task &&
            !inThread &&
            (at < 0 ? (
              <>
                {" · "}
                <TaskLink task={event.task} />
              </>
            ) : (
              <>
                <TaskLink task={event.task} />
                {sentence.slice(at + event.task.length)}
              </>
            ))}
        </p>
        {task && event.data.changed && <EarlierLink task={task.key} version={task.version} />}
        {ask && event.type === "ask_created" && <AskTasks ask={ask} />}
        {ask && ask.state !== "open" && <UnsentAnswer ask={ask} event={event} />}
        {ask?.from && ask.state !== "open" && <SpokenAnswer ask={ask} />}
      </div>
      <span className={clsx("flex h-5 items-center empty:hidden", onHover)}>
        <EraseButton event={event} />
      </span>
      <span className="ml-auto flex h-5 items-center text-xs whitespace-nowrap text-muted">
        {inThread ? <Ago time={event.at} /> : clock(event.at)}
      </span>
    </div>
  );
}
