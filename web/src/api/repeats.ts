import type { Operation } from "./types";

/** The writes that set a state, or remove something. Doing one twice does no harm, while replaying its old result may mislead. */
const setters: Operation[] = [
  "board.update",
  "bridge.update",
  "callback.resume",
  "chat.edit",
  "file.delete",
  "file.move",
  "file.purge",
  "inbox.read",
  "member.link",
  "member.unlink",
  "member.update",
  "project.update",
  "repo.protect",
  "retention.update",
  "signin.unlink",
  "signin.update",
  "task.assign",
  "task.move",
  "task.purge_history",
  "task.restore",
  "task.update",
  "template.delete",
  "template.put",
];

/** Whether a second press is performed anew. Any other write is taken to make something, and is never doubled. */
export const setsState = (operation: Operation, input: unknown) =>
  setters.includes(operation) && !(input instanceof Object && "create" in input && input.create);
