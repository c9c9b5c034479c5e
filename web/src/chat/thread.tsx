import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Section } from "@/ui/page";
import { Pending } from "@/ui/status";
import { Composer } from "./composer";
import { useFeed } from "./feed";
import { FeedItem } from "./item";
import { useReply } from "./reply";

export function Thread({ task }: { task: Task }) {
  const feed = useFeed({ task: task.key });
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
          <FeedItem key={event.seq} event={event} onReply={setReplyTo} inThread />
        ))}
      </div>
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
