import { call } from "@/api/call";
import { useAskRights, useMay } from "@/api/rights";
import type { Ask } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { FileButton, useUploads } from "@/files/uploads";
import { t } from "@/i18n";
import { clock } from "@/i18n/format";
import { noticeText, optionText, unfenced } from "@/i18n/notices";
import { clearSent, useDraft } from "@/store";
import { Button } from "@/ui/button";
import { openDialog } from "@/ui/dialog";
import { Markdown } from "@/ui/markdown";
import { announce, complain } from "@/ui/toast";
import { Paperclip } from "lucide-react";
import { cancelsMore, ConfirmCancel } from "./cancel";
import { useAnswerFiles } from "./files";
import { RecordAnswer, SpokenAnswer } from "./spoken";
import { AskTasks } from "./tasks";
import { answerDraft } from "./unsent";

/** A question or a permission request, with the means to answer it. */
export function AskBody({ ask }: { ask: Ask }) {
  const draft = answerDraft(ask);
  const [text, setText] = useDraft(draft);
  // Words alone unstick nothing, unless another try is all that is needed.
  const settles = !!ask.from || ask.options.includes("retry");
  const label = settles ? t("Your answer") : t("A comment, which leaves this open");
  const rights = useAskRights(ask);
  // Until the server has spoken the controls keep their place, so that the card does not grow.
  const offered = useMay("ask.answer") && (rights?.answer ?? true);
  const attached = useAnswerFiles(ask);
  const uploads = useUploads((file) => ({ project: ask.project, path: file.name, attachment: true }), attached.add);
  const ready = (text.trim() !== "" || attached.files.length > 0) && !uploads.busy;
  async function sendWithFiles(answer: string) {
    const { type, data } = await attached.send(answer);
    clearSent(draft, answer);
    if (data.voice?.held) announce(t("The recording answers the question once it has its words."));
    else if (type === "message") announce(t("Your files are in the chat, but they did not answer the question."));
  }
  async function send(answer: string) {
    if (attached.files.length > 0) return sendWithFiles(answer);
    const { state } = await call("ask.answer", { ask: ask.id, answer }, draft);
    clearSent(draft, answer);
    if (state === "open") announce(t("Your words are in the chat, but the work is still stuck."));
  }
  async function answer(answer: string) {
    if (await cancelsMore(ask, answer)) openDialog(<ConfirmCancel ask={ask} onConfirm={() => send(answer)} />);
    else await send(answer);
  }

  if (ask.kind === "permission") {
    return (
      <>
        {/* Never Markdown: formatting could hide a part of what is being allowed. */}
        <pre className="output">{unfenced(ask.text)}</pre>
        {offered && (
          <div className="flex items-center justify-end gap-2">
            <span className="mr-auto text-xs text-muted">
              {ask.expires_at && t("Denied at {time} unless you answer", { time: clock(ask.expires_at) })}
            </span>
            <Button disabled={!rights} onClick={() => answer("deny")}>
              {t("Deny")}
            </Button>
            <Button look="primary" disabled={!rights} onClick={() => answer("allow")}>
              {t("Allow")}
            </Button>
          </div>
        )}
      </>
    );
  }
  return (
    <>
      <Markdown text={noticeText(ask)} />
      <AskTasks ask={ask} />
      {offered && (
        <>
          <div className="flex flex-wrap gap-2 empty:hidden">
            {(rights ?? ask).options.map((option) => (
              <Button
                key={option}
                disabled={!rights || uploads.busy}
                className="h-auto! min-h-7.5 max-w-full py-1 text-left whitespace-normal!"
                onClick={() => answer(option)}
              >
                {ask.from ? option : optionText(option, ask.task_count)}
              </Button>
            ))}
          </div>
          {/* Only a member's question takes files, since each answer to the board's own is a decision. */}
          <div className="flex items-end gap-2" {...(ask.from && uploads.dropZone)}>
            <textarea
              rows={1}
              aria-label={label}
              placeholder={`${label}…`}
              value={text}
              onChange={(event) => setText(event.target.value)}
              onPaste={({ clipboardData }) => ask.from && uploads.add(clipboardData.files)}
              onKeyDown={(event) => {
                if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && ready) answer(text).catch(complain);
              }}
              className="control field-sizing-content min-h-7.5 resize-none"
            />
            {ask.from && <RecordAnswer ask={ask} />}
            {ask.from && <FileButton icon={Paperclip} label={t("Attach files")} onFiles={uploads.add} />}
            <Button look={settles ? "primary" : undefined} disabled={!rights || !ready} onClick={() => answer(text)}>
              {settles ? t("Answer") : t("Send")}
            </Button>
          </div>
          <Attachments files={attached.files} onRemove={attached.remove} />
          {uploads.progress}
          <SpokenAnswer ask={ask} />
        </>
      )}
    </>
  );
}
