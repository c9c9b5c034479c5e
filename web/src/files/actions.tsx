import { call } from "@/api/call";
import { t } from "@/i18n";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextArea, TextField } from "@/ui/field";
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
          hint={t("Slashes make folders.")}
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

/** Edits a text file, or makes one. The version that was read guards against overwriting a later one. */
export function writeFile(project: string, path: string, old?: { text: string; version: number }) {
  openDialog(
    <FormDialog
      title={old ? path : t("New document")}
      shape="wide"
      submit={t("Save")}
      onSubmit={(entries) =>
        call("file.write", {
          project,
          path: old ? path : entries.text("path"),
          text: entries.exact("text"),
          version: old?.version,
        })
      }
    >
      {!old && (
        <TextField
          label={t("Path")}
          name="path"
          defaultValue={path}
          placeholder="docs/plan.md"
          hint={t("Every agent is given the files under notes/ before each run.")}
          required
          autoFocus
        />
      )}
      <TextArea
        label={t("Text")}
        name="text"
        rows={16}
        defaultValue={old?.text}
        autoFocus={!!old}
        className="[&_textarea]:font-mono"
      />
    </FormDialog>,
  );
}
