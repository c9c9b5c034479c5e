import { call, refused } from "@/api/call";
import { useRead } from "@/api/query";
import { useCloseIfErased } from "@/edit/erased";
import { input, line, prose } from "@/edit/fields";
import { EditDialog } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { openDialog } from "@/ui/dialog";
import { TextArea, TextField } from "@/ui/field";
import { Note } from "@/ui/status";

interface Original {
  id: string;
  text: string;
  version: number;
}

const fields = { path: line(t("Path")), text: prose(t("Text")) };

/** Edits a text file, or makes one in a folder. */
export function writeFile(project: string, path: string, old?: Original) {
  openDialog(<FileEditor project={project} path={path} old={old} />);
}

function FileEditor({ project, path, old }: { project: string; path: string; old?: Original }) {
  const read = useRead("file.read", { project, path }, { enabled: !!old, fresh: true });
  const latest = (read.isFetchedAfterMount && read.data) || old;
  const gone = refused(read.error, "not_found");
  const edit = useEdit({ path, text: latest?.text }, fields, {
    reads: "file.read",
    draft: `edit.file.${project}.${path}`,
    origin: latest?.id,
  });
  useCloseIfErased(latest?.id);
  const { controls } = edit;

  // The form saves only once the latest text has been seen, so that version is the one to replace.
  const guard = latest && !gone ? { version: latest.version } : { create: true };
  const save = () =>
    call("file.write", { project, path: controls.path.value.trim(), text: controls.text.value, ...guard });

  return (
    <EditDialog title={old ? path : t("New document")} shape="wide" edit={edit} onSave={save}>
      {gone && !edit.saving && (
        <Note tone="warn">{t("This was renamed or deleted while you were editing. Saving makes it anew.")}</Note>
      )}
      {!old && (
        <TextField
          {...input(controls.path)}
          placeholder="docs/plan.md"
          hint={t("Every agent is given the files under notes/ before each run.")}
          required
          autoFocus
        />
      )}
      <TextArea {...input(controls.text)} rows={16} autoFocus={!!old} className="[&_textarea]:font-mono" />
    </EditDialog>
  );
}
