import { useRead } from "@/api/query";
import { useInbox } from "@/api/team";
import type { Task } from "@/api/types";
import { AskBody } from "@/ask/body";
import { t } from "@/i18n";
import { Plan } from "@/review/plan";
import { VerdictForm } from "@/review/verdict";
import { TaskLink } from "@/task/link";
import { Avatar } from "@/ui/avatar";
import { Button, buttonClass } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Body, Page } from "@/ui/page";
import { Badge, Empty, Pending, type Tone } from "@/ui/status";
import { SteadyList } from "@/ui/steady/list";
import { Ago } from "@/ui/time";
import { Link } from "@tanstack/react-router";
import { CheckCheck, FileDiff, Inbox } from "lucide-react";
import { inboxKindNames, subjectOf, type InboxItem } from "./alerts";
import { Hold } from "./hold";
import { clearMentions, Mention } from "./mention";
import { NotifyButton } from "./notify";
import { OwnWork } from "./work";

const tones: Record<InboxItem["kind"], Tone> = {
  permission: "bad",
  question: "warn",
  stuck: "warn",
  plan: "accent",
  review: "good",
  rejected: "warn",
  mention: "plain",
  assigned: "plain",
};

export function InboxPage() {
  const inbox = useInbox();
  const { items = [], count = 0 } = inbox.data ?? {};
  const lastMention = Math.max(0, ...items.map((item) => item.message?.seq ?? 0));
  const actions = (
    <>
      {lastMention > 0 && (
        <Button icon={CheckCheck} onClick={() => clearMentions(lastMention)}>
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
            "Questions, permission requests, reviews, mentions and your own tasks gather here. Until then, the team works on its own.",
          )}
        />
      ) : (
        <Body>
          <div className="flex flex-col gap-3">
            <SteadyList
              items={items}
              keyOf={(item) => item.id}
              goneNote={t("This no longer needs you.")}
              className="flex flex-col gap-3"
            >
              {(item) => <Item item={item} />}
            </SteadyList>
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

function Item({ item }: { item: InboxItem }) {
  const { kind, at, task, ask, message, wait } = item;
  const own = kind === "rejected" || kind === "assigned";
  const from =
    ask?.from ?? message?.data.guest ?? message?.actor ?? (ask || wait || own ? undefined : task?.last_holder);
  const { key, name } = subjectOf(item);
  const unheard = message?.data.voice?.recordings.some(({ state }) => state === "failed");
  const title = unheard ? t("Voice note") : inboxKindNames[kind];
  return (
    <article aria-label={`${title} ${name ?? ""}`} data-stop tabIndex={-1} className="card flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <Badge tone={tones[kind]}>{title}</Badge>
        {key && (
          <TaskLink
            task={key}
            className="min-w-0 truncate font-medium hover:underline max-sm:order-last max-sm:w-full sm:flex-1"
          >
            <span className="font-normal text-muted">{key}</span> {task?.title}
          </TaskLink>
        )}
        {!key && name && <span className="font-medium">{name}</span>}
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
      ) : wait ? (
        <Hold wait={wait} />
      ) : (
        task && (own ? <OwnWork task={task} /> : <Submission key={task.revision} task={task} />)
      )}
    </article>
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
      <VerdictForm task={detail} revision={task.revision} />
    </>
  );
}
