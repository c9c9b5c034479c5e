import type { Ask, BoardEvent } from "@/api/types";
import { Overtaken } from "@/edit/overtaken";
import { t } from "@/i18n";
import { useDraft } from "@/store";

export const answerDraft = (ask: Ask) => `ask.${ask.id}`;

/** What the reader had typed under a question when it closed. It stands under the event that closed it. */
export function UnsentAnswer({ ask, event: { project, task } }: { ask: Ask; event: BoardEvent }) {
  const [text, setText] = useDraft(answerDraft(ask));
  if (!text.trim() || text.trim() === ask.answer?.trim()) return null;
  return (
    <Overtaken
      label={t("Unsent answer")}
      why={t("The question closed before you sent this.")}
      text={text}
      draft={answerDraft(ask)}
      room={{ project, task }}
      onGone={() => setText("")}
    />
  );
}
