import { baseName, fileURL, isPicture, isSound } from "@/api/files";
import { useMay } from "@/api/rights";
import type { StoredFile } from "@/api/types";
import { t } from "@/i18n";
import { size } from "@/i18n/format";
import { Button } from "@/ui/button";
import { Eraser, Paperclip, X } from "lucide-react";
import { purgeFile } from "./purge";

export function Attachments({ files, onRemove }: { files?: StoredFile[]; onRemove?: (file: StoredFile) => unknown }) {
  const mayPurge = useMay("file.purge");
  if (!files?.length) return null;
  return (
    <div className="flex flex-wrap items-start gap-1.5">
      {files.map((file) => (
        <span key={file.id} className="flex max-w-full items-center rounded-md border bg-raised">
          {isSound(file) && <audio controls preload="metadata" src={fileURL(file)} className="h-9 w-60 min-w-0" />}
          <a
            href={fileURL(file)}
            target="_blank"
            rel="noreferrer"
            download={isPicture(file) ? undefined : baseName(file.path)}
            className="flex min-w-0 items-center gap-1.5 rounded-md hover:bg-hover"
          >
            {isPicture(file) && !onRemove ? (
              <img src={fileURL(file)} alt={baseName(file.path)} className="h-40 rounded-md object-scale-down" />
            ) : (
              <>
                <Paperclip className="my-2 ml-2 size-3.5 text-muted" />
                <span className="truncate">{baseName(file.path)}</span>
                <span className="mr-2 shrink-0 text-xs text-muted">{size(file.size)}</span>
              </>
            )}
          </a>
          {mayPurge && !onRemove && (
            <Button
              icon={Eraser}
              label={t("Erase {name} for good", { name: baseName(file.path) })}
              onClick={() => purgeFile(file.project, file.path, file.id)}
            />
          )}
          {onRemove && (
            <Button icon={X} label={t("Remove {name}", { name: baseName(file.path) })} onClick={() => onRemove(file)} />
          )}
        </span>
      ))}
    </div>
  );
}
