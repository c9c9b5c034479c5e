import type { components, operations, paths } from "./schema.gen";

export type Schemas = components["schemas"];
export type Activity = Schemas["Activity"];
export type Ask = Schemas["Ask"];
export type BoardEvent = Schemas["Event"];
export type Check = Schemas["Check"];
export type DiffFile = Schemas["DiffFile"];
export type Entry = Schemas["Entry"];
export type LineComment = Schemas["LineComment"];
export type Member = Schemas["Member"];
export type Policy = Schemas["Policy"];
export type Position = Pick<Schemas["TaskList"], "head" | "epoch">;
export type Project = Schemas["Project"];
export type Review = Schemas["Review"];
export type Run = Schemas["Run"];
export type StoredFile = Schemas["File"];
export type Task = Schemas["Task"];
export type TaskDetail = Schemas["TaskDetail"];
export type Status = Task["status"];
export type Level = Member["level"];

type JSONBody<T> = { content: { "application/json": T } };

/** The name of an operation, such as "task.get". */
export type Operation = {
  [O in keyof operations]: `/api/v1/${O}` extends keyof paths ? O : never;
}[keyof operations];

export type Input<O extends Operation> = operations[O] extends { requestBody: JSONBody<infer T> } ? T : never;
export type Output<O extends Operation> = operations[O]["responses"] extends { 200: JSONBody<infer T> } ? T : never;

/** The name of an operation that answers in pages. */
export type ListOperation = {
  [O in Operation]: Output<O> extends { items: unknown[]; head: number } ? O : never;
}[Operation];
export type Item<O extends Operation> = Output<O> extends { items: (infer T)[] } ? T : never;
export type Page<T> = Position & { items: T[]; next_cursor?: string };
