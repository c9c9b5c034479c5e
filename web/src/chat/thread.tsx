import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Section } from "@/ui/page";
import { Pending } from "@/ui/status";
import { useSearch } from "@tanstack/react-router";
import { Composer } from "./composer";
import { useFeed } from "./feed";
import { FeedItem } from "./item";
import { useReply } from "./reply";

const reveal = (linked: HTMLElement | null) => linked?.scrollIntoView({ block: "center" });

export function Thread({ task }: { task: Task }) {
  const at = Number(useSearch({ strict: false }).at) || undefined;
  const feed = useFeed({ task: task.key }, at);
  const { replyTo, setReplyTo, stopReplying } = useReply(task.key);
  return (
    <Section
      title={t("Activity")}
      actions={
        feed.hasMore && (
          <Button look="ghost" onClick={feed.loadMore}>
            {t("Show earlier")}
          </Button>
        )
      }
    >
      {feed.error && <Pending {...feed} />}
      <div className="-mx-2">
        {feed.events.map((event) => (
          <div key={event.seq} {...(event.seq === at && { ref: reveal, className: "rounded-lg bg-accent/10" })}>
            <FeedItem event={event} onReply={setReplyTo} inThread />
          </div>
        ))}
      </div>
      {feed.hasLater && (
        <Button look="ghost" onClick={feed.loadLater}>
          {t("Show later")}
        </Button>
      )}
      <Composer
        project={task.project}
        task={task.key}
        placeholder={t("Write in the thread…")}
        replyTo={replyTo}
        onCancelReply={stopReplying}
        onSent={stopReplying}
      />
    </Section>
  );
}
