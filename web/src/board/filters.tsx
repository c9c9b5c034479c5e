import { limits } from "@/api/limits";
import { t } from "@/i18n";
import { statusOptions, useMemberOptions } from "@/task/pickers";
import { Button } from "@/ui/button";
import { Picker } from "@/ui/picker";
import { CircleDashed, CircleDot, Search as SearchIcon, Tag, X, type LucideIcon } from "lucide-react";
import { useEffect, useState } from "react";

export type Search = Partial<Record<"view" | "q" | "assignee" | "label" | "status" | "ask", string>>;

interface Props {
  project?: string;
  search: Search;
  onChange: (change: Search) => void;
}

/** Narrows the tasks. The address holds the state, so a filtered view can be shared. */
export function Filters({ project, search, onChange }: Props) {
  const groups = [
    { value: "", name: t("Open#tasks"), icon: <CircleDot className="text-muted" /> },
    { value: "any", name: t("Any status"), icon: <CircleDashed className="text-muted" /> },
  ];
  return (
    <div role="search" className="flex flex-wrap gap-2 max-sm:w-full">
      <TextFilter
        icon={SearchIcon}
        label={t("Filter")}
        shortcut="f"
        value={search.q}
        onChange={(q) => onChange({ q })}
      />
      <TextFilter icon={Tag} label={t("Label")} value={search.label} onChange={(label) => onChange({ label })} />
      <Picker
        label={t("Assignee")}
        options={useMemberOptions(project, search.assignee, t("Everyone"))}
        value={search.assignee ?? ""}
        onPick={(assignee) => onChange({ assignee: assignee || undefined })}
      />
      {search.view === "list" && (
        <Picker
          label={t("Status")}
          options={[...groups, ...statusOptions]}
          value={search.status ?? ""}
          onPick={(status) => onChange({ status })}
        />
      )}
      {search.ask && (
        <Button icon={X} title={t("Clear this filter")} onClick={() => onChange({ ask: undefined })}>
          {t("Tasks of one question")}
        </Button>
      )}
    </div>
  );
}

interface TextProps {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  value?: string;
  onChange: (value?: string) => void;
}

function TextFilter({ icon: Icon, label, shortcut, value = "", onChange }: TextProps) {
  // The address changes a moment after a key press, too late for a field to keep its caret.
  const [typed, setTyped] = useState(value);
  const [focused, setFocused] = useState(false);
  useEffect(() => void (focused || setTyped(value)), [value, focused]);
  return (
    <span className="relative flex min-w-28 flex-1 items-center sm:w-36 sm:flex-none">
      <Icon className="absolute left-2 size-3.5 text-muted" />
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts={shortcut}
        placeholder={label}
        {...limits.filter}
        value={typed}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onChange={({ target }) => {
          setTyped(target.value);
          onChange(target.value || undefined);
        }}
        className="control h-7.5 min-h-0 pl-7 pointer-coarse:h-9"
      />
    </span>
  );
}
