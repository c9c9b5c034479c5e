import { call } from "@/api/call";
import { newKey } from "@/api/keys";
import { limits } from "@/api/limits";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { own, store, useDraft, useOwn, useStore } from "@/store";
import { Button } from "@/ui/button";
import { complain } from "@/ui/toast";
import { LoaderCircle, RotateCw, X } from "lucide-react";

interface Column {
  project: string;
  status: "backlog" | "todo";
}

interface Props extends Column {
  /** The board's filter, which would otherwise hide the new card. */
  label?: string;
  onClose: () => void;
}

/** A title that was entered, and is kept until the server has answered for it. */
interface Unsent {
  idempotency_key: string;
  title: string;
  labels?: string[];
}

const draftOf = ({ project, status }: Column) => `quick.${project}.${status}`;
const unsentOf = (column: Column) => `${draftOf(column)}.unsent`;

/** Adds one task after another from their titles alone. */
export function QuickAdd({ label, onClose, ...column }: Props) {
  const [title, setTitle] = useDraft(draftOf(column));
  function add() {
    if (!title.trim()) return;
    const entry = { idempotency_key: newKey(), title: title.trim(), labels: label ? [label] : undefined };
    const unsent = own<Unsent[]>(unsentOf(column));
    unsent.set([...(unsent.get() ?? []), entry]);
    setTitle("");
    send(column, entry);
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

/** The titles that are not tasks yet: on their way, or waiting for another try. */
export function UnsentTitles(column: Column) {
  const [unsent] = useOwn<Unsent[]>(unsentOf(column));
  const busy = useStore(travelling);
  if (!unsent) return null;
  return (
    <ul
      aria-label={t("Not saved yet")}
      className="flex max-h-56 shrink-0 flex-col gap-1.5 overflow-y-auto px-1.5 pb-1.5"
    >
      {unsent.map((entry) => (
        <li
          key={entry.idempotency_key}
          className="card flex min-h-10 shrink-0 items-center border-dashed py-1 pr-1 pl-2.5"
        >
          <span className="min-w-0 flex-1 wrap-anywhere">{entry.title}</span>
          {busy.includes(entry.idempotency_key) ? (
            <LoaderCircle className="mx-2 animate-spin text-muted" />
          ) : (
            <>
              <span className="px-1 text-xs whitespace-nowrap text-warn">{t("Not saved")}</span>
              <Button icon={RotateCw} label={t("Try again")} onClick={() => send(column, entry)} />
              <Button icon={X} label={t("Remove {name}", { name: entry.title })} onClick={() => drop(column, entry)} />
            </>
          )}
        </li>
      ))}
    </ul>
  );
}

const travelling = store<string[]>([]);
let queue = Promise.resolve();

/** One at a time, so that the tasks are numbered as they were typed. */
function send(column: Column, entry: Unsent) {
  travelling.set([...travelling.get(), entry.idempotency_key]);
  queue = queue
    .then(async () => {
      showTask(await call("task.create", { ...column, ...entry }));
      drop(column, entry);
    })
    .catch(complain)
    .finally(() => travelling.set(travelling.get().filter((key) => key !== entry.idempotency_key)));
}

function drop(column: Column, { idempotency_key }: Unsent) {
  const unsent = own<Unsent[]>(unsentOf(column));
  const rest = unsent.get()?.filter((entry) => entry.idempotency_key !== idempotency_key);
  unsent.set(rest?.length ? rest : undefined);
}
