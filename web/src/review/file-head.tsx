import type { DiffFile } from "@/api/types";
import { t } from "@/i18n";
import { Badge } from "@/ui/status";
import { shownName } from "./parse";

const modes: Record<string, string | undefined> = {
  "100644": t("Now a plain file"),
  "100755": t("Executable"),
  "120000": t("Symbolic link"),
  "160000": t("Submodule"),
};

/** A changed file's name, and all that can be said of it without its lines. */
export function FileHead({ file }: { file: DiffFile }) {
  return (
    <>
      <span className="mr-auto font-mono text-xs font-medium wrap-anywhere">
        {shownName(file.from ? `${file.from} → ${file.path}` : file.path)}
      </span>
      {file.generated && <Badge>{t("Generated")}</Badge>}
      {file.mode && <Badge tone="warn">{modes[file.mode] ?? file.mode}</Badge>}
      {file.status === "added" && <Badge tone="good">{t("New#file")}</Badge>}
      {file.status === "deleted" && <Badge tone="bad">{t("Deleted")}</Badge>}
      {file.binary ? (
        <Badge>{t("Binary")}</Badge>
      ) : (
        <>
          <span className="font-mono text-xs text-good">+{file.added}</span>
          <span className="font-mono text-xs text-bad">−{file.deleted}</span>
        </>
      )}
    </>
  );
}
