import { call } from "@/api/call";
import { useRead } from "@/api/query";
import type { BoardEvent, Task } from "@/api/types";
import { Composer } from "@/chat/composer";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { refresh } from "@/live/refresh";
import { Plan } from "@/review/plan";
import { VerdictForm } from "@/review/verdict";
import { Body, Page } from "@/shell/page";
import { TaskLink } from "@/task/link";
import { Avatar } from "@/ui/avatar";
import { Button, buttonClass } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Badge, Empty, Pending, type Tone } from "@/ui/status";
import { Ago } from "@/ui/time";
import { Link } from "@tanstack/react-router";
import { CheckCheck, FileDiff, Inbox, Reply } from "lucide-react";
import { useState } from "react";
import { inboxKindNames, useInbox, type InboxItem } from "./alerts";
import { AskBody } from "./ask";
import { NotifyButton } from "./notify";

const tones: Record<InboxItem["kind"], Tone> = {
  permission: "bad",
  question: "warn",
  stuck: "warn",
  plan: "accent",
  review: "good",
  mention: "plain",
};

export function InboxPage() {
  const inbox = useInbox();
  const { items = [], count = 0 } = inbox.data ?? {};
  const lastMention = Math.max(0, ...items.map((item) => item.message?.seq ?? 0));
  const actions = (
    <>
      {lastMention > 0 && (
        <Button
          icon={CheckCheck}
          onClick={() => call("inbox.read", { mentions: lastMention }).then(() => refresh("inbox.list"))}
        >
          {t("Clear mentions")}
        </Button>
      )}
      <NotifyButton />
    </>
  );
  return (
    <Page title={t("Inbox")} actions={actions}>
      {!inbox.data ? (
        <Pending {...inbox} />
      ) : count === 0 ? (
        <Empty
          icon={Inbox}
          title={t("Nothing needs you")}
          text={t(
            "Questions, permission requests, reviews and mentions gather here. Until then, the team works on its own.",
          )}
        />
      ) : (
        <Body>
          <div className="flex flex-col gap-3">
            {items.map((item) => (
              <Item key={item.id} item={item} />
            ))}
            {count > items.length && (
              <p className="text-center text-muted">
                {t("{count} more will show as you clear these.", { count: count - items.length })}
              </p>
            )}
          </div>
        </Body>
      )}
    </Page>
  );
}

function Item({ item: { kind, at, task, ask, message } }: { item: InboxItem }) {
  const from = ask?.from ?? message?.data.guest ?? message?.actor;
  const key = task?.key ?? ask?.task ?? message?.task;
  return (
    <article
      aria-label={`${inboxKindNames[kind]} ${key ?? ""}`}
      data-stop
      tabIndex={-1}
      className="card flex flex-col gap-3 p-4"
    >
      <div className="flex flex-wrap items-center gap-2">
        <Badge tone={tones[kind]}>{inboxKindNames[kind]}</Badge>
        {key && (
          <TaskLink
            task={key}
            className="min-w-0 truncate font-medium hover:underline max-sm:order-last max-sm:w-full sm:flex-1"
          >
            <span className="font-normal text-muted">{key}</span> {task?.title}
          </TaskLink>
        )}
        <span className="ml-auto flex items-center gap-1.5 text-xs text-muted">
          {from && <Avatar name={from} />}
          {from}
        </span>
        <Ago time={at} />
      </div>
      {ask ? (
        <AskBody ask={ask} />
      ) : message ? (
        <Mention message={message} />
      ) : (
        task && <Submission key={task.revision} task={task} />
      )}
    </article>
  );
}

function Mention({ message }: { message: BoardEvent }) {
  const [replying, setReplying] = useState(false);
  return (
    <>
      <Markdown text={message.data.text ?? ""} />
      <Attachments files={message.data.attachments} />
      {replying ? (
        <Composer
          replyTo={message}
          draft={String(message.seq)}
          placeholder={`${t("Your answer")}…`}
          onSent={() => setReplying(false)}
        />
      ) : (
        <div className="flex gap-2">
          <Button icon={Reply} onClick={() => setReplying(true)}>
            {t("Reply")}
          </Button>
          <Link to="/chat" search={{ at: String(message.seq) }} className={buttonClass("ghost")}>
            {t("Show in the chat")}
          </Link>
        </div>
      )}
    </>
  );
}

function Submission({ task }: { task: Task }) {
  const detail = useRead("task.get", { task: task.key }).data;
  if (!detail || !task.revision || detail.revision !== task.revision) return null;
  return (
    <>
      <Markdown text={detail.result ?? ""} />
      <Plan task={detail} />
      {(detail.mr || detail.submitted.length > 0) && (
        <Link to="/tasks/$task/review" params={{ task: task.key }} className={`${buttonClass()} self-start`}>
          <FileDiff />
          {t("Read the changes")}
        </Link>
      )}
      <VerdictForm task={task} revision={task.revision} />
    </>
  );
}
