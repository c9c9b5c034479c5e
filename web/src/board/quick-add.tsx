import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { useDraft } from "@/store";
import { complain } from "@/ui/toast";

interface Props {
  project: string;
  status: "backlog" | "todo";
  /** The board's filter, which would otherwise hide the new card. */
  label?: string;
  onClose: () => void;
}

/** Adds one task after another from their titles alone. */
export function QuickAdd({ project, status, label, onClose }: Props) {
  const [title, setTitle] = useDraft(`quick.${project}.${status}`);
  function add() {
    if (!title.trim()) return;
    setTitle("");
    call("task.create", { project, status, title: title.trim(), labels: label ? [label] : undefined }).then(
      showTask,
      (error: unknown) => {
        setTitle(title);
        complain(error);
      },
    );
  }
  return (
    <div className="px-1.5 pb-1.5">
      <input
        autoFocus
        aria-label={t("Title")}
        placeholder={t("Title, then Enter")}
        {...limits.title}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.nativeEvent.isComposing) add();
          if (event.key === "Escape") onClose();
        }}
        className="control h-10 rounded-lg"
      />
    </div>
  );
}
