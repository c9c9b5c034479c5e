import { call } from "@/api/call";
import { fileURL } from "@/api/files";
import { useRead } from "@/api/query";
import type { Schemas } from "@/api/types";
import { useCloseIfErased } from "@/edit/erased";
import { input, line } from "@/edit/fields";
import { EditDialog } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { TextArea } from "@/ui/field";

const fields = { text: line(t("Words")) };

/** Corrects what the speech service heard in one recording, or supplies what it could not. */
export function EditWords({ seq, recording }: { seq: number; recording: Schemas["Recording"] }) {
  const read = useRead("event.list", { before: seq + 1, limit: 1 }, { fresh: true });
  const message = read.isFetchedAfterMount ? read.data?.items.find((event) => event.seq === seq) : undefined;
  const latest = message?.data.voice?.recordings.find(({ file }) => file === recording.file);
  const edit = useEdit(latest ?? recording, fields, {
    reads: "event.list",
    draft: `edit.words.${seq}.${recording.file}`,
  });
  useCloseIfErased(seq);
  useCloseIfErased(recording.file);
  return (
    <EditDialog
      title={recording.text ? t("Correct the words") : t("Type the words")}
      edit={edit}
      onSave={({ text = "", expect }) => call("chat.edit", { seq, recording: recording.file, text, expect })}
    >
      <audio controls preload="metadata" src={fileURL({ id: recording.file })} className="h-9 w-full" />
      <TextArea
        {...input(edit.controls.text)}
        hint={t("An agent that is working from this message gets the correction.")}
        required
        autoFocus
      />
    </EditDialog>
  );
}
