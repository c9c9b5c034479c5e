import { call } from "@/api/call";
import { useMayTalk } from "@/api/rights";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Note } from "@/ui/status";
import { announce } from "@/ui/toast";
import type { ReactNode } from "react";

interface Props {
  label: string;
  why: string;
  text: string;
  /** The draft's name, and where it can be posted instead. */
  draft: string;
  room: { project?: string; task?: string };
  onGone: () => void;
  /** Further buttons. */
  children?: ReactNode;
}

/** A draft that can no longer go where it was meant to. It waits until its author says what becomes of it. */
export function Overtaken({ label, why, text, draft, room, onGone, children }: Props) {
  const mayTalk = useMayTalk(room.project);
  async function post() {
    await call("chat.send", { ...room, text }, draft);
    onGone();
    announce(t("Sent"));
  }
  return (
    <Note tone="warn">
      <section aria-label={label} className="flex flex-col gap-2">
        <p>{why}</p>
        <pre tabIndex={0} className="output max-h-32 overflow-y-auto text-ink">
          {text}
        </pre>
        <div className="flex flex-wrap gap-2 text-ink">
          {children}
          {mayTalk && <Button onClick={post}>{room.task ? t("Post in the thread") : t("Post in the chat")}</Button>}
          <Button look="ghost" onClick={onGone}>
            {t("Discard my draft")}
          </Button>
        </div>
      </section>
    </Note>
  );
}
