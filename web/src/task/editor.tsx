import { baseName, fileURL, isPicture } from "@/api/files";
import { FileButton, useUploads } from "@/files/uploads";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Eye, Paperclip, Pencil } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";

const Markdown = lazy(async () => ({ default: (await import("@/ui/markdown")).Markdown }));

interface Props {
  label: string;
  project: string;
  value: string;
  onChange: (text: string) => void;
  autoFocus?: boolean;
}

/** The ids of the files that a text links to. They become the task's attachments, which agents are given. */
export function linkedFiles(text: string) {
  return [...new Set(text.match(/(?<=\]\(\/api\/v1\/attachments\/)[\w-]+(?=\))/g))];
}

export function MarkdownEditor({ label, project, value, onChange, autoFocus }: Props) {
  const [previewing, setPreviewing] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  const uploads = useUploads(
    (file) => ({ project, path: file.name, attachment: true }),
    (file) => {
      const name = baseName(file.path).replace(/[[\]\\*_`<]/g, "\\$&");
      // Written into the field itself, since typing goes on while a file uploads.
      field.current?.setRangeText(
        `${isPicture(file) ? "!" : ""}[${name}](${fileURL(file)})\n`,
        field.current.selectionEnd,
        field.current.selectionEnd,
        "end",
      );
      if (field.current) onChange(field.current.value);
    },
  );
  // A form that was sent now would lack the link.
  const awaited = uploads.busy && !previewing;
  useEffect(() => field.current?.setCustomValidity(awaited ? t("Wait until the upload has finished.") : ""), [awaited]);
  return (
    <div className="rounded-md border border-edge bg-raised has-[textarea:focus]:border-accent" {...uploads.dropZone}>
      <textarea
        ref={field}
        hidden={previewing}
        aria-label={label}
        placeholder={`${label}…`}
        autoFocus={autoFocus}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onPaste={({ clipboardData }) => uploads.add(clipboardData.files)}
        className="block field-sizing-content max-h-[50vh] min-h-28 w-full resize-none px-2.5 py-2 text-base outline-none"
      />
      {previewing && (
        <div className="min-h-28 px-2.5 py-2">
          <Suspense>
            <Markdown text={value} />
          </Suspense>
        </div>
      )}
      <div className="flex items-center gap-0.5 p-1 pl-2.5">
        <div className="min-w-0 flex-1 text-xs text-muted">
          {uploads.busy ? uploads.progress : t("Markdown. Paste or drop files.")}
        </div>
        <FileButton icon={Paperclip} label={t("Attach files")} onFiles={uploads.add} />
        <Button
          icon={previewing ? Pencil : Eye}
          label={previewing ? t("Edit") : t("Preview")}
          onClick={() => setPreviewing(!previewing)}
        />
      </div>
    </div>
  );
}
