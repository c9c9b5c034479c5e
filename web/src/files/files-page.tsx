import { maxPage } from "@/api/limits";
import { usePages } from "@/api/query";
import { useMay, useMayIn } from "@/api/rights";
import type { Project, StoredFile } from "@/api/types";
import { t } from "@/i18n";
import { size } from "@/i18n/format";
import { refresh } from "@/live/refresh";
import { ProjectTabs, WithProject } from "@/project/tabs";
import { Button } from "@/ui/button";
import { Menu } from "@/ui/menu";
import { Page } from "@/ui/page";
import { Badge, Empty, Pending } from "@/ui/status";
import { Ago } from "@/ui/time";
import { VirtualList } from "@/ui/virtual";
import { Link, useSearch } from "@tanstack/react-router";
import { Eraser, FilePlus, FileText, Folder, FolderOpen, Upload } from "lucide-react";
import { Fragment } from "react";
import { fileActions } from "./actions";
import { writeFile } from "./editor";
import { FileView } from "./file-view";
import { purgeFile } from "./purge";
import { FileButton, useUploads } from "./uploads";

/** The parameter `path` names a file, or with a final slash a folder. */
export function FilesPage() {
  const { path = "" } = useSearch({ from: "/app/projects/$project/files" });
  return <WithProject>{(project) => <Files project={project} path={path} />}</WithProject>;
}

function Files({ project: { key, name }, path }: { project: Project; path: string }) {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const uploads = useUploads(
    (file) => ({ project: key, path: folder + file.name, create: true }),
    () => refresh("file.list"),
  );
  const writable = useMayIn(key, "write_files");
  const actions = writable && (
    <>
      <Button icon={FilePlus} onClick={() => writeFile(key, folder)}>
        <span className="max-sm:sr-only">{t("New document")}</span>
      </Button>
      <FileButton look="primary" icon={Upload} onFiles={uploads.add}>
        <span className="max-sm:sr-only">{t("Upload")}</span>
      </FileButton>
    </>
  );
  return (
    <Page title={name} actions={actions} tools={<ProjectTabs project={key} />}>
      <div className="flex min-h-0 flex-1 flex-col" {...(writable && uploads.dropZone)}>
        {path && <Trail project={key} path={path} />}
        <div className="flex flex-col gap-1 border-b px-5 py-2 empty:hidden">{uploads.progress}</div>
        {path === folder ? (
          <Listing project={key} folder={folder} />
        ) : (
          <FileView key={path} project={key} path={path} />
        )}
      </div>
    </Page>
  );
}

function Trail({ project, path }: { project: string; path: string }) {
  const parts = path.match(/[^/]+\/?/g) ?? [];
  return (
    <nav aria-label={t("Path")} className="flex flex-wrap gap-1.5 border-b px-5 py-2.5 wrap-anywhere text-muted">
      {["", ...parts].map((part, index) => (
        <Fragment key={index}>
          {index > 0 && "/"}
          <Link
            to="/projects/$project/files"
            params={{ project }}
            search={{ path: parts.slice(0, index).join("") }}
            className="last:font-medium last:text-ink hover:underline"
          >
            {part.replace("/", "") || project}
          </Link>
        </Fragment>
      ))}
    </nav>
  );
}

function Listing({ project, folder }: { project: string; folder: string }) {
  const files = usePages("file.list", { project, prefix: folder || undefined, limit: maxPage });
  const writable = useMayIn(project, "write_files");
  const mayPurge = useMay("file.purge");
  // The server lists every file under a prefix; the ones further down stand for their folders.
  const entries = new Map<string, StoredFile | undefined>();
  for (const file of files.items) {
    const slash = file.path.indexOf("/", folder.length);
    entries.set(slash < 0 ? file.path : file.path.slice(0, slash + 1), slash < 0 ? file : undefined);
  }
  if (files.isPending || files.error) return <Pending {...files} />;
  if (entries.size === 0 && !files.hasMore)
    return (
      <Empty
        icon={FolderOpen}
        title={t("No files here")}
        text={t(
          "Drop files here to share them with the team. Agents read them, and what they write arrives after review.",
        )}
      />
    );
  return (
    <VirtualList
      label={t("Files")}
      items={[...entries].sort(([, a], [, b]) => Number(!!a) - Number(!!b))}
      keyOf={([path]) => path}
      estimate={41}
      subject={`${project} ${folder}`}
      loadMore={files.loadMore}
    >
      {([path, file]) => (
        <div className="flex h-10.25 items-center gap-3 border-b pr-3 hover:bg-hover">
          <Link
            to="/projects/$project/files"
            params={{ project }}
            search={{ path }}
            data-stop
            className="flex h-full min-w-0 flex-1 items-center gap-2.5 pl-5 font-medium -outline-offset-2"
          >
            {file ? <FileText className="text-muted" /> : <Folder className="text-accent" />}
            <span className="truncate">{path.slice(folder.length).replace("/", "")}</span>
          </Link>
          {file && (
            <>
              {file.version > 1 && <Badge>v{file.version}</Badge>}
              <span className="text-xs text-muted">{size(file.size)}</span>
              <span className="flex w-44 justify-end gap-2 text-xs text-muted max-sm:hidden">
                <span className="truncate">{file.created_by}</span> <Ago time={file.created_at} />
              </span>
            </>
          )}
          <Menu
            label={t("Actions for {name}", { name: path })}
            actions={[
              ...(writable ? fileActions(project, path) : []),
              mayPurge && { name: t("Erase for good"), icon: Eraser, run: () => purgeFile(project, path) },
            ]}
          />
        </div>
      )}
    </VirtualList>
  );
}
