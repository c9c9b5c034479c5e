import { call } from "@/api/call";
import { t } from "@/i18n";
import { useOwn } from "@/store";
import { Button } from "@/ui/button";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextArea, TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import type { Action } from "@/ui/menu";
import { Note } from "@/ui/status";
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

interface Original {
  text: string;
  version: number;
}

/** Edits a text file, or makes one in a folder. */
export function writeFile(project: string, path: string, old?: Original) {
  openDialog(<FileEditor project={project} path={path} old={old} />);
}

function FileEditor({ project, path, old }: { project: string; path: string; old?: Original }) {
  const [draft, setDraft] = useOwn<Partial<Original>>(`file.${project}.${path}`);
  const text = draft?.text ?? old?.text ?? "";
  // The server refuses the write if a later version has come since this one was read.
  const version = old?.version;
  async function save(entries: Entries) {
    await call("file.write", { project, path: old ? path : entries.text("path"), text, version });
    setDraft(undefined);
  }
  const discard = draft && (
    <Button look="ghost" onClick={() => setDraft(undefined)}>
      {t("Discard my draft")}
    </Button>
  );
  return (
    <FormDialog title={old ? path : t("New document")} shape="wide" submit={t("Save")} onSubmit={save} aside={discard}>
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
      {draft && draft.version !== version && (
        <Note tone="warn">{t("The file has changed since you began this draft. Saving replaces that change.")}</Note>
      )}
      <TextArea
        label={t("Text")}
        rows={16}
        value={text}
        onChange={(event) => setDraft({ version, ...draft, text: event.target.value })}
        autoFocus={!!old}
        className="[&_textarea]:font-mono"
      />
    </FormDialog>
  );
}
