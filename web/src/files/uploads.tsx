import { refused } from "@/api/call";
import { upload, type Destination } from "@/api/files";
import type { StoredFile } from "@/api/types";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { Button } from "@/ui/button";
import { confirmFirst } from "@/ui/dialog";
import { Progress } from "@/ui/status";
import { complain } from "@/ui/toast";
import { useRef, useState, type ComponentProps, type DragEvent } from "react";

/** Uploads files one at a time, and draws their progress. */
export function useUploads(destination: (file: File) => Destination, onStored: (file: StoredFile) => unknown) {
  const [queue, setQueue] = useState<{ file: File; share: number }[]>([]);

  async function send(files: File[], place = destination) {
    const taken: File[] = [];
    setQueue((queue) => [...queue, ...files.map((file) => ({ file, share: 0 }))]);
    for (const file of files) {
      const advance = (share: number) =>
        setQueue((queue) => queue.map((item) => (item.file === file ? { file, share } : item)));
      const to = place(file);
      await upload(file, to, advance)
        .then(onStored)
        .catch((error: unknown) =>
          to.create && refused(error, "conflict") ? taken.push(file) : complain(`${file.name}: ${explain(error)}`),
        );
      setQueue((queue) => queue.filter((item) => item.file !== file));
    }
    if (taken.length === 0) return;
    confirmFirst(
      t("Replace the existing files?"),
      t("These are here already: {names}. Their present content will be kept as an earlier version.", {
        names: taken.map((file) => file.name).join(", "),
      }),
      t("Replace"),
      () => Promise.resolve(void send(taken, (file) => ({ ...place(file), create: false }))),
    );
  }

  const add = (files: Iterable<File>) => void send([...files]);
  const dropZone = {
    onDragOver: (event: DragEvent) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
    onDrop(event: DragEvent) {
      if (event.dataTransfer.files.length === 0) return;
      event.preventDefault();
      add(event.dataTransfer.files);
    },
  };
  const progress = queue.map(({ file, share }, index) => (
    <div key={index} className="flex items-center gap-2 text-xs text-muted">
      <Progress label={file.name} share={share} />
      <span className="truncate">{file.name}</span>
    </div>
  ));
  return { add, dropZone, progress, busy: queue.length > 0 };
}

/** A button that opens the system's file chooser. */
export function FileButton({
  onFiles,
  single,
  ...button
}: ComponentProps<typeof Button> & { onFiles: (files: File[]) => void; single?: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple={!single}
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}
