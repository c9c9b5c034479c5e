import type { BoardEvent } from "@/api/types";
import { useOwn } from "@/store";
import { useCallback } from "react";

/** The message that a room's draft answers. It is kept with the draft, which would otherwise go to the wrong place after a reload. */
export function useReply(room: string) {
  const [replyTo, keep] = useOwn<BoardEvent>(`chat.${room}.reply`);
  return {
    replyTo,
    // Without its words, which their author may yet delete.
    setReplyTo: useCallback((event: BoardEvent) => keep({ ...event, data: { guest: event.data.guest } }), [keep]),
    stopReplying: useCallback(() => keep(undefined), [keep]),
  };
}
