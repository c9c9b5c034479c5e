import { useInbox } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { noticeText } from "@/i18n/notices";
import { stored } from "@/store";
import { useNavigate } from "@tanstack/react-router";
import { useEffect, useRef } from "react";

export type InboxItem = Schemas["InboxItem"];

export const notifying = stored<boolean>("notify");

export const inboxKindNames: Record<InboxItem["kind"], string> = {
  permission: t("Permission"),
  question: t("Question"),
  stuck: t("Stuck"),
  plan: t("Plan"),
  review: t("Review"),
  rejected: t("Rework"),
  mention: t("Mention"),
  assigned: t("Assigned to you"),
};

/** What an item is about: its task, or the project of an Ask that several tasks share. */
export function subjectOf({ task, ask, message }: InboxItem) {
  const key = task?.key ?? ask?.task ?? message?.task;
  const count = ask?.task_count ?? 0;
  const several =
    !key && count > 1 && t("{count} task in {project}|{count} tasks in {project}", { count, project: ask?.project });
  return { key, name: several || key };
}

/** Shows a desktop notification for each item that arrives while the page is in the background. */
export function useInboxAlerts() {
  const items = useInbox().data?.items;
  const known = useRef<Set<string>>(undefined);
  const navigate = useNavigate();
  useEffect(() => {
    if (!items) return;
    const fresh = items.filter((item) => known.current?.has(item.id) === false);
    known.current = new Set(items.map((item) => item.id));
    if (!notifying.get() || document.hasFocus()) return;
    for (const item of fresh.slice(0, 3)) {
      notify(item, () => void navigate({ to: "/inbox" }));
    }
  }, [items, navigate]);
}

function notify(item: InboxItem, open: () => void) {
  const title = [inboxKindNames[item.kind], subjectOf(item).name].filter(Boolean).join(" · ");
  const body = item.ask ? noticeText(item.ask) : (item.message?.data.text ?? item.task?.title);
  try {
    new Notification(title, { body: body?.slice(0, 200), tag: item.id }).onclick = () => {
      window.focus();
      open();
    };
  } catch {
    // Phones allow notifications only from a service worker; the count in the title remains.
  }
}
