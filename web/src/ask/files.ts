import { call } from "@/api/call";
import type { Ask, StoredFile } from "@/api/types";
import { own, useOwn } from "@/store";

/** The files that the reader has attached under a question, and has yet to send. */
export function useAnswerFiles(ask: Ask) {
  const draft = `ask.${ask.id}.files`;
  const [files = [], setFiles] = useOwn<StoredFile[]>(draft);
  // Uploads end one after another, and may do so while an answer travels.
  const now = () => own<StoredFile[]>(draft).get() ?? [];
  function remove(...gone: StoredFile[]) {
    const rest = now().filter(({ id }) => !gone.some((file) => file.id === id));
    setFiles(rest.length > 0 ? rest : undefined);
  }
  /** The result is the answer, or a message in the question's thread if this could not answer it. */
  async function send(text: string) {
    const attachments = files.map(({ id }) => id);
    const input = { text, project: ask.project, task: ask.task, attachments, answers: ask.id };
    const event = await call("chat.send", input, draft);
    remove(...files);
    return event;
  }
  return { files, add: (file: StoredFile) => setFiles([...now(), file]), remove, send };
}
