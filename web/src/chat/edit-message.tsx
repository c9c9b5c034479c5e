import { call } from "@/api/call";
import { useRead } from "@/api/query";
import type { BoardEvent } from "@/api/types";
import { useCloseIfErased } from "@/edit/erased";
import { input, line } from "@/edit/fields";
import { EditDialog } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { TextArea } from "@/ui/field";

const fields = { text: line(t("Message")) };

/** Only its author edits a message, but may do so in two places. */
export function EditMessage({ message: { seq, data } }: { message: BoardEvent }) {
  const read = useRead("event.list", { before: seq + 1, limit: 1 }, { fresh: true });
  const latest = read.isFetchedAfterMount ? read.data?.items.find((event) => event.seq === seq)?.data : undefined;
  const edit = useEdit(latest ?? data, fields, { reads: "event.list", draft: `edit.message.${seq}` });
  useCloseIfErased(seq);
  return (
    <EditDialog
      title={t("Edit message")}
      edit={edit}
      onSave={({ text = "", expect }) => call("chat.edit", { seq, text, expect })}
    >
      <TextArea
        {...input(edit.controls.text)}
        hint={t("An agent that is working from this message gets the correction.")}
        required
        autoFocus
      />
    </EditDialog>
  );
}
