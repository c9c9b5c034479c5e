import { refused } from "@/api/call";
import { cache } from "@/api/query";
import type { BoardEvent, Input, Operation } from "@/api/types";
import { refresh } from "./refresh";

/** Whether an event outdates every cached answer of a read, or else which of its inputs it does. */
type Rule<O extends Operation> = (event: BoardEvent) => Verdict<O>;
type Verdict<O extends Operation> = boolean | ((input: Input<O>) => boolean);

const has =
  (...things: (keyof BoardEvent["data"])[]) =>
  ({ data }: BoardEvent) =>
    things.some((thing) => data[thing]);

/** A pause, a budget or a capability changes why tasks wait, with no event for each task. */
const reroutes = (event: BoardEvent) => has("board", "project")(event) || event.type === "member_updated";
/** An edit replaces the words wherever they were read. */
const rewords = ({ type }: BoardEvent) => type === "message_edited";
/** A used budget, a failed callback or an agent's absence may leave work with nobody to do it. */
const strands = ({ type, data }: BoardEvent) => type === "notice" || type.startsWith("agent_") || !!data.callback;
const ofAsk = (event: BoardEvent) => (input: { ask?: string }) => !!input.ask && input.ask === event.data.ask?.id;

/** What each event makes stale. The reads that go by the tasks that they show are in tasks.ts and waits.ts. */
const rules: { [O in Operation]?: Rule<O> } = {
  "ask.get": (event) => rewords(event) || ofAsk(event),
  "ask.list": (event) => rewords(event) || has("ask")(event),
  "board.get": has("board"),
  "board.insights": ({ type, data }) => type === "run_ended" || data.task?.status === "done" || !!data.from,
  "board.report": (event) =>
    has("from", "run", "ask", "member", "project", "board")(event) || strands(event) || event.type === "mr_merged",
  "board.search": rewords,
  "bridge.list": ({ type, data }) => type === "bridge_updated" || data.member?.kind === "bridge",
  "callback.list": ({ type, data }) => type === "notice" || !!data.callback,
  "chat.replies": (event) => rewords(event) || event.type === "message",
  "event.list": rewords,
  "file.list": has("file"),
  "file.read": (event) => has("file")(event) && ((input) => !!input.path),
  "file.versions": has("file"),
  "inbox.list": (event) =>
    has("task", "ask", "review", "check")(event) ||
    event.type === "message" ||
    [reroutes, rewords, strands].some((rule) => rule(event)),
  "intake.list": ({ type, via }) => type.startsWith("intake_") || (type === "task_created" && !!via),
  "member.list": (event) => has("member")(event) || event.type === "notice",
  "member.me": has("member"),
  "project.list": has("project"),
  "repo.check": ({ data }) => data.code === "branch_protected" || !!data.changed?.includes("repo"),
  "retention.get": ({ data }) => !!data.code?.startsWith("retention_"),
  "run.get": (event) => (input) => input.run === event.data.run?.id,
  "run.list": (event) => has("run")(event) && ((input) => !input.task || input.task === event.data.run?.task),
  "signin.get": ({ type }) => type === "notice" || type === "member_updated",
  "task.count": ofAsk,
  "task.dependents": has("task"),
  "task.get": (event) =>
    reroutes(event) || (!event.data.task && event.type !== "message" && ((input) => input.task === event.task)),
  "task.list": (event) => reroutes(event) || ofAsk(event),
  "template.list": ({ type, data }) => type === "notice" || (type === "task_created" && !data.task?.parent),
  "token.list": ({ type }) => type === "credential_issued" || type === "member_updated",
};

export function refreshStale(event: BoardEvent) {
  for (const operation of Object.keys(rules) as Operation[]) refreshByRule(operation, event);
}

function refreshByRule<O extends Operation>(operation: O, event: BoardEvent) {
  const verdict = rules[operation]?.(event);
  if (verdict) refresh(operation, verdict === true ? undefined : verdict);
}

// A failed read keeps its earlier answer, which must not stay on screen once its subject is gone or out of the reader's sight.
cache.getQueryCache().subscribe((event) => {
  if (event.type !== "updated" || event.action.type !== "error") return;
  if (refused(event.action.error, "not_found", "forbidden")) event.query.setState({ data: undefined });
});
