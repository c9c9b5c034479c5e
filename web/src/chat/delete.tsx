import { call } from "@/api/call";
import { useMay, useMayDeleteAnyMessage } from "@/api/rights";
import { useMe } from "@/api/team";
import type { BoardEvent } from "@/api/types";
import { purgeFile } from "@/files/purge";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { confirmFirst, openDialog } from "@/ui/dialog";
import { Eraser, Trash2 } from "lucide-react";
import { ConfirmDelete } from "./confirm-delete";

/** What stands for erased words. */
const elision = "[…]";

/** The button that erases what an event shows: a message, the words of an answer, or the versions of a file. */
export function EraseButton({ event }: { event: BoardEvent }) {
  const { seq, type, actor, data } = event;
  const [me, mayDelete, mayDeleteAny] = [useMe().name, useMay("chat.delete"), useMayDeleteAnyMessage()];
  const mayPurge = useMay("file.purge");
  const { file, ask } = data;
  // The feed is the only place that still shows a draft, or a file that has left the folders.
  if (file && mayPurge && (data.deleted || file.draft)) {
    const label = t("Erase {name} for good", { name: file.path });
    return <Button icon={Eraser} label={label} onClick={() => purgeFile(file.project, file.path)} />;
  }
  if (!mayDelete || !(mayDeleteAny || (actor === me && !data.guest))) return null;
  if (type === "message") {
    return <Button icon={Trash2} label={t("Delete message")} onClick={() => openDialog(<ConfirmDelete seq={seq} />)} />;
  }
  // The answers to the tracker and to permission requests are decisions, which stay.
  if (type !== "ask_answered" || !ask?.from || ask.kind !== "question" || ask.answer === elision) return null;
  const confirm = () =>
    confirmFirst(
      t("Delete this answer?"),
      t(
        "Its words are erased for everyone, with the transcripts of the runs that read them. The question stays answered. This cannot be undone.",
      ),
      t("Delete"),
      () => call("chat.delete", { seq }),
    );
  return <Button icon={Trash2} label={t("Delete answer")} onClick={confirm} />;
}
