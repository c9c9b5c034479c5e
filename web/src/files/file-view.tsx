import { baseName, fileURL, isPicture } from "@/api/files";
import { usePages, useRead } from "@/api/query";
import { useMayIn } from "@/api/rights";
import type { StoredFile } from "@/api/types";
import { t } from "@/i18n";
import { moment, size } from "@/i18n/format";
import { Button, buttonClass } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Body, Section } from "@/ui/page";
import { Badge, Empty, Note, Pending } from "@/ui/status";
import { Download, FileQuestionMark, Pencil } from "lucide-react";
import { useState } from "react";
import { writeFile } from "./editor";

export function FileView({ project, path }: { project: string; path: string }) {
  const versions = usePages("file.versions", { project, path });
  const [chosen, setChosen] = useState<string>();
  const current = versions.items.find((version) => !version.draft) ?? versions.items[0];
  const file = versions.items.find((version) => version.id === chosen) ?? current;
  if (!file)
    return <Pending {...versions} error={versions.error ?? (versions.isPending ? undefined : t("Not found."))} />;
  return (
    <Body wide>
      <div className="grid grid-cols-1 gap-8 lg:grid-cols-[minmax(0,1fr)_15rem]">
        <Content file={file} editable={file === current} />
        <Section title={t("Versions")}>
          <div className="-mx-2 flex flex-col">
            {versions.items.map((version) => (
              <button
                key={version.id}
                type="button"
                aria-pressed={version === file}
                onClick={() => setChosen(version.id)}
                className="rounded-md px-2 py-1.5 text-left hover:bg-hover aria-pressed:bg-hover"
              >
                <span className="flex justify-between font-medium">
                  {t("Version {number}", { number: version.version })}
                  {version.draft && <Badge>{t("Draft")}</Badge>}
                </span>
                <span className="text-xs text-muted">
                  {[version.created_by, moment(version.created_at)].filter(Boolean).join(" · ")}
                </span>
              </button>
            ))}
            {versions.hasMore && (
              <Button look="ghost" onClick={versions.loadMore}>
                {t("Show more")}
              </Button>
            )}
          </div>
        </Section>
      </div>
    </Body>
  );
}

function Content({ file, editable }: { file: StoredFile; editable: boolean }) {
  const textual = /^text\/|json|xml|yaml|toml|javascript/.test(file.content_type);
  const read = useRead("file.read", { id: file.id }, { enabled: textual });
  const { text, next_offset: rest } = read.data ?? {};
  const writable = useMayIn(file.project, "write_files");
  const actions = (
    <>
      {writable && editable && text !== undefined && !rest && (
        <Button
          icon={Pencil}
          label={t("Edit")}
          onClick={() => writeFile(file.project ?? "", file.path, { id: file.id, text, version: file.version })}
        />
      )}
      <a href={fileURL(file)} download={baseName(file.path)} className={buttonClass()}>
        <Download />
        {t("Download")}
      </a>
    </>
  );
  return (
    <Section
      title={baseName(file.path)}
      text={`${size(file.size)} · SHA-256 ${file.sha256.slice(0, 12)}`}
      actions={actions}
      card
    >
      {read.isLoading ? <Pending /> : <Preview file={file} text={text} />}
      {!!rest && <Note>{t("This is only the beginning. Download the file to read it all.")}</Note>}
    </Section>
  );
}

function Preview({ file, text }: { file: StoredFile; text?: string }) {
  if (text !== undefined) {
    return /\.(md|markdown)$/i.test(file.path) ? (
      <Markdown text={text} />
    ) : (
      <pre className="font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap">{text}</pre>
    );
  }
  if (isPicture(file)) return <img src={fileURL(file)} alt={baseName(file.path)} className="mx-auto max-h-[70vh]" />;
  if (file.content_type.startsWith("video/")) return <video src={fileURL(file)} controls preload="metadata" />;
  if (file.content_type.startsWith("audio/"))
    return <audio src={fileURL(file)} controls preload="metadata" className="w-full" />;
  return <Empty icon={FileQuestionMark} title={t("No preview")} text={t("Download the file to open it.")} />;
}
