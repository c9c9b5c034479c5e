import { call } from "@/api/call";
import { useRead } from "@/api/query";
import type { Ask, StoredFile } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { useOwn } from "@/store";
import { Button } from "@/ui/button";
import { useRecorder } from "@/voice/recorder";
import { MessageBody } from "@/voice/recordings";
import { useState } from "react";

const noteDraft = (ask: Ask) => `ask.${ask.id}.voice`;

/** Records an answer to an agent's question. */
export function RecordAnswer({ ask }: { ask: Ask }) {
  const [note, setNote] = useOwn<StoredFile>(noteDraft(ask));
  const { controls } = useRecorder(ask.project, setNote);
  return !note && controls;
}

/** A recorded answer, before it is sent and after. The question stays open until the recording has its words. */
export function SpokenAnswer({ ask }: { ask: Ask }) {
  const [note, setNote] = useOwn<StoredFile>(noteDraft(ask));
  const [sent, setSent] = useState<number>();
  const read = useRead("event.list", { before: (sent ?? 0) + 1, limit: 1 }, { enabled: !!sent });
  const message = read.data?.items.find(({ seq }) => seq === sent);

  async function send({ id }: StoredFile) {
    const input = { text: "", project: ask.project, task: ask.task, attachments: [id], answers: ask.id };
    setSent((await call("chat.send", input, noteDraft(ask))).seq);
    setNote(undefined);
  }

  return (
    <>
      {message && ask.state === "open" && <MessageBody message={message} />}
      {note && (
        <div className="flex flex-wrap items-center gap-2">
          <Attachments files={[note]} onRemove={() => setNote(undefined)} />
          <Button look="primary" onClick={() => send(note)}>
            {t("Send the recording")}
          </Button>
        </div>
      )}
    </>
  );
}
