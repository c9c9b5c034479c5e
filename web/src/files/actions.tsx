import { call } from "@/api/call";
import { t } from "@/i18n";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import type { Action } from "@/ui/menu";
import { FolderInput, Trash2 } from "lucide-react";

export function fileActions(project: string, path: string): Action[] {
  function move() {
    openDialog(
      <FormDialog
        title={t("Rename or move")}
        submit={t("Save")}
        onSubmit={(entries) => call("file.move", { project, path, to: entries.text("to") })}
      >
        <TextField
          label={t("Path")}
          name="to"
          defaultValue={path}
          hint={
            path.endsWith("/")
              ? t("Slashes make folders.")
              : t("Slashes make folders. End with a slash to keep the file's name.")
          }
          required
          autoFocus
        />
      </FormDialog>,
    );
  }
  const remove = () =>
    confirmFirst(
      t("Delete {name}?", { name: path }),
      t("It leaves the project's folders. Links to its versions keep working."),
      t("Delete"),
      () => call("file.delete", { project, path }),
    );
  return [
    { name: t("Rename or move"), icon: FolderInput, run: move },
    { name: t("Delete"), icon: Trash2, run: remove },
  ];
}
