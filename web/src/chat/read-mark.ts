import { call } from "@/api/call";
import { useInbox } from "@/api/team";
import { refresh } from "@/live/refresh";
import { useEffect, useState } from "react";

/** Where the unread messages began when the reader arrived. It is undefined until that is known. */
export function useArrival() {
  const { data, error, isStale } = useInbox();
  const [arrival, setArrival] = useState<{ firstUnread?: number }>();
  if (!arrival && ((data && !isStale) || error)) setArrival({ firstUnread: data?.first_unread });
  return arrival;
}

/** Marks the chat as read up to `seq` while the page is in view. */
export function useReadMark(seq?: number) {
  const first = useInbox().data?.first_unread;
  const behind = seq !== undefined && first !== undefined && seq >= first;
  useEffect(() => {
    if (!behind) return;
    // A mark that fails is made again with the next message.
    const mark = () =>
      void (
        document.hidden ||
        call("inbox.read", { chat: seq }).then(
          () => refresh("inbox.list"),
          () => undefined,
        )
      );
    // Scrolling passes many messages in a moment.
    const timer = setTimeout(mark, 200);
    document.addEventListener("visibilitychange", mark);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", mark);
    };
  }, [behind, seq]);
}
