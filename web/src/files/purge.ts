import { call } from "@/api/call";
import { t } from "@/i18n";
import { size } from "@/i18n/format";
import { confirmFirst } from "@/ui/dialog";
import { announce } from "@/ui/toast";

/** Asks before it erases a file, a folder with a final slash, or the attachment that has this id. */
export function purgeFile(project: string | undefined, path: string, id?: string) {
  confirmFirst(
    t("Erase {name} for good?", { name: path }),
    path.endsWith("/")
      ? t(
          "Every version and draft of every file in it is erased, and links to them stop working. This cannot be undone.",
        )
      : t("Every version and draft of it is erased, and links to them stop working. This cannot be undone."),
    t("Erase"),
    async () => {
      const { bytes } = await call("file.purge", { project: project ?? "-", path, id });
      announce(t("Erased. Space freed: {size}", { size: size(bytes) }));
    },
  );
}
