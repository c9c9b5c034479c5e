import { call } from "@/api/call";
import { useInbox } from "@/api/team";
import type { BoardEvent } from "@/api/types";
import { Composer } from "@/chat/composer";
import { t } from "@/i18n";
import { refresh } from "@/live/refresh";
import { useOwn } from "@/store";
import { Button, buttonClass } from "@/ui/button";
import { Badge } from "@/ui/status";
import { MessageBody } from "@/voice/recordings";
import { Link } from "@tanstack/react-router";
import { Reply } from "lucide-react";
import { useState } from "react";

export const clearMentions = (upTo: number) => call("inbox.read", { mentions: upTo }).then(() => refresh("inbox.list"));

export function Mention({ message }: { message: BoardEvent }) {
  const [replying, setReplying] = useState(false);
  const [answered = [], setAnswered] = useOwn<number[]>("answered");
  const inbox = useInbox().data;

  /** The server keeps one mark for all mentions, so an answered one leaves only once the older ones have. */
  async function sent() {
    setReplying(false);
    const shown = inbox?.items.flatMap((item) => item.message?.seq ?? []) ?? [];
    const done = shown.filter((seq) => seq === message.seq || answered.includes(seq));
    setAnswered(done);
    const cleared = done.filter((seq) => shown.every((other) => other > seq || done.includes(other)));
    if (cleared.length > 0 && !inbox?.next_cursor) await clearMentions(Math.max(...cleared));
  }

  return (
    <>
      <MessageBody message={message} />
      {replying ? (
        <Composer
          replyTo={message}
          draft={String(message.seq)}
          placeholder={`${t("Your answer")}…`}
          onSent={sent}
          autoFocus
        />
      ) : (
        <div className="flex items-center gap-2">
          <Button icon={Reply} onClick={() => setReplying(true)}>
            {t("Reply")}
          </Button>
          <Link
            to="/chat"
            search={{ at: String(message.data.edits ?? message.seq) }}
            className={`${buttonClass("ghost")} mr-auto`}
          >
            {t("Show in the chat")}
          </Link>
          {answered.includes(message.seq) && <Badge tone="good">{t("Answered")}</Badge>}
        </div>
      )}
    </>
  );
}
