import { call, patiently } from "@/api/call";
import { maxPage } from "@/api/limits";
import { cache, useAnswer } from "@/api/query";
import type { Entry } from "@/api/types";
import { t } from "@/i18n";
import { Markdown } from "@/ui/markdown";
import { Note } from "@/ui/status";
import { Brain, Check, ChevronRight, CircleDashed, ListChecks, MessageSquareText, X } from "lucide-react";
import { useState, type ReactNode } from "react";

/** A run's entries. Each refresh reads only what follows those already held. */
export function useTranscript(run: string) {
  const queryKey = ["run.transcript", { run }];
  return useAnswer({
    queryKey,
    structuralSharing: false,
    async queryFn() {
      const entries = [...(cache.getQueryData<Entry[]>(queryKey) ?? [])];
      for (;;) {
        const from = (entries.at(-1)?.index ?? -1) + 1;
        const page = await patiently(() => call("run.transcript", { run, from, limit: maxPage }));
        entries.push(...page.items);
        if (!page.next_cursor || page.items.length === 0) return entries;
      }
    },
  });
}

export function Step({ step }: { step: Entry }) {
  const { kind, text = "", status, input, output } = step;
  switch (kind) {
    case "text":
      return (
        <div className="py-2">
          <Markdown text={text} />
        </div>
      );
    case "note":
      return (
        <div className="py-1">
          <Note>{text}</Note>
        </div>
      );
    case "prompt":
      return (
        <Fold icon={<MessageSquareText />} title={t("Prompt")}>
          <pre className="output">{text}</pre>
        </Fold>
      );
    case "thought":
      return (
        <Fold icon={<Brain />} title={t("Thinking")}>
          <Markdown text={text} />
        </Fold>
      );
    case "plan":
      return (
        <Fold icon={<ListChecks />} title={t("Plan")} open>
          <Markdown text={text} />
        </Fold>
      );
    case "tool":
      return (
        <Fold icon={toolIcon(status)} title={<code className="text-xs text-ink">{text}</code>}>
          {input && <pre className="output">{input}</pre>}
          <pre className="output">{output || t("No output.")}</pre>
        </Fold>
      );
  }
}

function toolIcon(status?: string) {
  if (status === "completed") return <Check aria-label={t("Completed")} className="text-good" />;
  return status === "failed" ? (
    <X aria-label={t("Failed")} className="text-bad" />
  ) : (
    <CircleDashed aria-label={t("Waiting")} />
  );
}

function Fold({
  icon,
  title,
  open: opened = false,
  children,
}: {
  icon: ReactNode;
  title: ReactNode;
  open?: boolean;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(opened);
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="group -mx-2 flex h-7.5 max-w-full items-center gap-2 rounded-md px-2 text-muted hover:bg-hover"
      >
        {icon}
        <span className="truncate">{title}</span>
        <ChevronRight className="size-3 group-aria-expanded:rotate-90" />
      </button>
      {open && <div className="mt-1 mb-2 ml-1.75 flex flex-col gap-1.5 border-l pl-4">{children}</div>}
    </div>
  );
}
