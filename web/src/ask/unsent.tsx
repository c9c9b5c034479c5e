import { baseName } from "@/api/files";
import { useMayTalk } from "@/api/rights";
import type { Ask, BoardEvent } from "@/api/types";
import { Overtaken } from "@/edit/overtaken";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { useDraft } from "@/store";
import { Button } from "@/ui/button";
import { Note } from "@/ui/status";
import { useAnswerFiles } from "./files";

export const answerDraft = (ask: Ask) => `ask.${ask.id}`;

/** What the reader had typed or attached under a question when it closed. It stands under the event that closed it. */
export function UnsentAnswer({ ask, event: { project, task } }: { ask: Ask; event: BoardEvent }) {
  const [text, setText] = useDraft(answerDraft(ask));
  const { files, remove, send } = useAnswerFiles(ask);
  const mayTalk = useMayTalk(project);
  // The reader's own answer may show here before its call has returned. The tracker ends it with the names of its files.
  const answered = ask.answer?.trim();
  const names = `📎 ${files.map((file) => baseName(file.path)).join(", ")}`;
  if (answered === `${text}\n\n${names}`.trim()) return null;
  return (
    <>
      {text.trim() && text.trim() !== answered && (
        <Overtaken
          label={t("Unsent answer")}
          why={t("The question closed before you sent this.")}
          text={text}
          draft={answerDraft(ask)}
          room={{ project, task }}
          onGone={() => setText("")}
        />
      )}
      {files.length > 0 && (
        <Note tone="warn">
          <section aria-label={t("Unsent files")} className="flex flex-col items-start gap-2">
            <p>{t("The question closed before you sent these files.")}</p>
            <div className="flex max-w-full flex-wrap items-center gap-2 text-ink">
              <Attachments files={files} onRemove={remove} />
              {mayTalk && (
                <Button onClick={() => send("")}>{task ? t("Post in the thread") : t("Post in the chat")}</Button>
              )}
            </div>
          </section>
        </Note>
      )}
    </>
  );
}
