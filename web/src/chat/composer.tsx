import { call } from "@/api/call";
import { mentioned } from "@/api/mentions";
import { useRead } from "@/api/query";
import { useMayTalk, useWorkers } from "@/api/rights";
import { useMe, useMembers, useProject, useTeam } from "@/api/team";
import type { BoardEvent, StoredFile } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { FileButton, useUploads } from "@/files/uploads";
import { t } from "@/i18n";
import { own, useDraft, useOwn } from "@/store";
import { Button } from "@/ui/button";
import { complain } from "@/ui/toast";
import { useRecorder } from "@/voice/recorder";
import { ArrowUp, Paperclip, Reply, X, Zap } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Quotation } from "./item";
import { availability, useMentions } from "./mentions";
import { Readers } from "./readers";
import { whoWakes } from "./wakes";

interface Props {
  project?: string;
  task?: string;
  /** The member whom every message addresses. */
  to?: string;
  placeholder: string;
  replyTo?: BoardEvent;
  onCancelReply?: () => void;
  onSent: () => unknown;
  /** Tells apart several composers for one room. */
  draft?: string;
  autoFocus?: boolean;
}

export function Composer({ to, placeholder, replyTo, onCancelReply, onSent, draft, autoFocus, ...room }: Props) {
  const { task } = replyTo ?? room;
  const project = (replyTo ?? room).project?.toUpperCase();
  const place = `chat.${draft ?? room.task ?? room.project ?? ""}`;
  const [text, setText] = useDraft(place);
  const [files = [], setFiles] = useOwn<StoredFile[]>(`${place}.files`);
  const filesNow = () => own<StoredFile[]>(`${place}.files`).get() ?? [];
  const [sending, setSending] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  const me = useMe().name;
  const team = useTeam(project).filter((member) => member.name !== me);
  const mentions = useMentions(field, team, project, setText);
  const attach = (file: StoredFile) => setFiles([...filesNow(), file]);
  const uploads = useUploads((file) => ({ project, path: file.name, attachment: true }), attach);
  const recorder = useRecorder(project, attach);
  const teamResponder = useRead("board.get", {}).data?.responder;
  const responder = useProject(project)?.responder;
  const subject = useRead("task.get", { task: task ?? "" }, { enabled: !!task }).data;
  const said = to && !mentioned(text).includes(to) ? `@${to} ${text}` : text;
  const wakes = whoWakes(said, {
    members: useMembers(),
    workers: useWorkers(),
    author: me,
    project,
    repliedTo: replyTo?.actor,
    holder: subject?.holder,
    submitter: subject?.status === "in_review" || subject?.status === "done" ? subject.last_holder : undefined,
    responder: project ? responder : teamResponder,
  });
  const ready = (text.trim() !== "" || files.length > 0) && !uploads.busy && !recorder.busy;
  useEffect(() => void (onCancelReply && replyTo && field.current?.focus()), [replyTo, onCancelReply]);

  async function send() {
    if (!ready || sending) return;
    setSending(true);
    try {
      await call(
        "chat.send",
        {
          text: said,
          project,
          task,
          reply_to: replyTo?.seq,
          attachments: files.map((file) => file.id),
        },
        place,
      );
      // Whatever was typed or attached while the message travelled stays.
      const now = own<string>(place).get() ?? "";
      setText(now.startsWith(text) ? now.slice(text.length) : now);
      const later = filesNow().filter((file) => !files.some((sent) => sent.id === file.id));
      setFiles(later.length > 0 ? later : undefined);
      await onSent();
    } catch (error) {
      complain(error);
    }
    setSending(false);
  }

  if (!useMayTalk(project)) return null;
  return (
    <div className="card relative border-edge has-[textarea:focus]:border-accent" {...uploads.dropZone}>
      {mentions.list}
      {replyTo && onCancelReply && (
        <div className="flex items-center gap-2 border-b pr-1 pl-3 text-xs text-muted">
          <Reply className="size-3.5" />
          <Quotation seq={replyTo.seq} known={replyTo} />
          <Button icon={X} label={t("Cancel reply")} onClick={onCancelReply} />
        </div>
      )}
      <textarea
        ref={field}
        autoFocus={autoFocus}
        aria-label={t("Message")}
        aria-keyshortcuts="m"
        {...mentions.aria}
        placeholder={placeholder}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          mentions.look();
        }}
        onBlur={mentions.close}
        onPaste={({ clipboardData }) => uploads.add(clipboardData.files)}
        onKeyDown={(event) => {
          if (mentions.press(event) || event.nativeEvent.isComposing) return;
          if (event.key === "Escape") event.currentTarget.blur();
          if (event.key !== "Enter" || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
          event.preventDefault();
          void send();
        }}
        className="block field-sizing-content max-h-60 w-full resize-none px-3 pt-2.5 text-base outline-none"
      />
      <div className="flex flex-col gap-1 px-3 pt-2 empty:hidden">
        <Attachments files={files} onRemove={(gone) => setFiles(files.filter((file) => file !== gone))} />
        {uploads.progress}
      </div>
      <div className="flex items-center gap-1 p-1.5 pl-3">
        <p className="flex min-w-0 flex-1 items-center gap-1.5 text-xs text-muted">
          {text && <Zap className={wakes.length > 0 ? "size-3 text-accent" : "size-3"} />}
          {text && (
            <span className="truncate">
              {wakes.length > 0
                ? t("Wakes {names}", {
                    names: wakes
                      .map((agent) => (availability(agent) ? `${agent.name} (${availability(agent)})` : agent.name))
                      .join(", "),
                  })
                : t("Wakes no agent. Type @ to call one.")}
            </span>
          )}
        </p>
        {recorder.controls}
        <FileButton icon={Paperclip} label={t("Attach files")} onFiles={uploads.add} />
        <Button
          icon={ArrowUp}
          look="primary"
          label={t("Send")}
          disabled={!ready}
          busy={sending}
          onClick={() => void send()}
        />
      </div>
      <Readers project={project} />
    </div>
  );
}
