import { call } from "@/api/call";
import { fileURL } from "@/api/files";
import { useMay, useMayTalk } from "@/api/rights";
import { useMe } from "@/api/team";
import type { BoardEvent, Schemas } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { purgeFile } from "@/files/purge";
import { t } from "@/i18n";
import { worded } from "@/i18n/wordings";
import { Button } from "@/ui/button";
import { openDialog } from "@/ui/dialog";
import { Markdown } from "@/ui/markdown";
import { Eraser, LoaderCircle, Pencil, RotateCw } from "lucide-react";
import { EditWords } from "./edit-words";

/** What a message says, and its files. The words of a recording stand under its player. */
export function MessageBody({ message }: { message: BoardEvent }) {
  const { text, attachments, voice } = message.data;
  const typed = voice ? voice.caption : text;
  const files = attachments?.filter(({ id }) => !voice?.recordings.some(({ file }) => file === id));
  return (
    <>
      {typed && <Markdown text={typed} />}
      {voice?.recordings.map((recording) => (
        <Recording key={recording.file} message={message} recording={recording} />
      ))}
      {voice?.ask && voice.recordings.some(({ state }) => state === "done") && (
        <p className={voice.answer ? "text-xs text-muted" : "text-xs text-warn"}>
          {voice.answer
            ? t("These words are the answer to the question.")
            : !voice.held && t("This is only a message. Speech answers an agent's open question, and decides nothing.")}
        </p>
      )}
      <Attachments files={files} />
    </>
  );
}

function Recording({ message, recording }: { message: BoardEvent; recording: Schemas["Recording"] }) {
  const { file: id, state, text, corrected, reason, wording } = recording;
  const seq = message.data.edits ?? message.seq;
  const file = message.data.attachments?.find((file) => file.id === id);
  const me = useMe().name;
  const own = useMayTalk(message.project) && message.actor === me;
  const mayPurge = useMay("file.purge");
  const edit = () => openDialog(<EditWords seq={seq} recording={recording} />);
  return (
    <div role="group" aria-label={t("Voice note")} className="flex flex-col items-start gap-1 py-0.5">
      <div className="flex max-w-full items-center gap-1">
        <audio controls preload="metadata" src={fileURL({ id })} className="h-9 w-72 min-w-0" />
        {own && state === "done" && <Button icon={Pencil} label={t("Correct the words")} onClick={edit} />}
        {mayPurge && file && (
          <Button
            icon={Eraser}
            label={t("Erase the recording and its words for good")}
            onClick={() => purgeFile(file.project, file.path, id)}
          />
        )}
      </div>
      {state === "done" && (
        <p className="max-w-full border-l-2 pl-2.5 text-base wrap-anywhere whitespace-pre-wrap">
          {text}
          {corrected && <span className="text-xs text-muted"> · {t("corrected")}</span>}
        </p>
      )}
      <p role="status" className="flex items-center gap-1.5 text-xs text-muted empty:hidden">
        {state === "waiting" && (
          <>
            <LoaderCircle className="size-3.5 animate-spin" />
            {t("Transcribing…")}
          </>
        )}
        {state === "failed" && (
          <span className="wrap-anywhere text-warn">
            {t("The recording is kept, but has no words.")} {worded(wording, reason)}{" "}
            {message.data.voice?.held && t("No agent has been given it yet.")}
          </span>
        )}
      </p>
      {own && state === "failed" && (
        <div className="flex flex-wrap gap-2">
          <Button icon={RotateCw} onClick={() => call("chat.transcribe", { seq })}>
            {t("Try again")}
          </Button>
          <Button icon={Pencil} onClick={edit}>
            {t("Type the words")}
          </Button>
        </div>
      )}
    </div>
  );
}
