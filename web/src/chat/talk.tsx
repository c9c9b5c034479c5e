import { useMe } from "@/api/team";
import type { BoardEvent } from "@/api/types";
import { t } from "@/i18n";
import { Section } from "@/ui/page";
import { Pending } from "@/ui/status";
import { Composer } from "./composer";
import { useFeed } from "./feed";
import { FeedItem } from "./item";
import { useReply } from "./reply";

const types = ["message", "message_edited"];
const mostShown = 10;

/** What the reader and one agent have lately said to each other, and the way to say more. It is all part of the chat. */
export function Talk({ agent }: { agent: string }) {
  const me = useMe().name;
  const feed = useFeed({ types });
  const { replyTo, setReplyTo, stopReplying } = useReply(`@${agent}`);
  const between = ({ type, actor, data }: BoardEvent) =>
    type === "message" &&
    ((actor === me && (data.voice?.held ? data.mentions : data.wakes)?.includes(agent)) ||
      (actor === agent && data.mentions?.includes(me)));
  return (
    <Section title={t("Talk to {name}", { name: agent })}>
      {feed.error && <Pending {...feed} />}
      <div className="-mx-2 empty:hidden">
        {feed.events
          .filter(between)
          .slice(-mostShown)
          .map((event) => (
            <FeedItem key={event.seq} event={event} onReply={setReplyTo} />
          ))}
      </div>
      <Composer
        to={agent}
        draft={`@${agent}`}
        placeholder={t("Write to {name}…", { name: agent })}
        replyTo={replyTo}
        onCancelReply={stopReplying}
        onSent={stopReplying}
      />
    </Section>
  );
}
