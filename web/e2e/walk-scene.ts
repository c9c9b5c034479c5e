import type { Input } from "../src/api/types";
import { expect } from "./fixtures";
import { Repository } from "./repository";
import type { Client, Server } from "./server";
import type { Screen } from "./walk";

/** A project with an agent, in which one person meets every screen, and a task in every state that rights tell apart. */
export async function screensFor({ owner, folder }: Server, project: string, level: Input<"member.create">["level"]) {
  const repository = new Repository(folder, { "notes.txt": "one\ntwo\n" });
  await owner.call("project.create", { key: project, name: project, repo: { url: repository.url } });
  const name = project.toLowerCase();
  const agent = await owner.add(`${name}-agent`, { projects: [project], runner: true, commands: ["test"] });
  const me = await owner.add(name, { kind: "human", level, projects: [project] });
  let edits = 0;

  async function task(title: string, fields: Partial<Input<"task.create">> = {}) {
    // The walk may have paused either.
    await owner.call("project.update", { project, paused: false });
    await owner.call("member.update", { member: agent.name, paused: false });
    return (await owner.call("task.create", { project, title, status: "todo", ...fields })).key;
  }
  async function held(by: Client, title: string) {
    const key = await task(title);
    return { key, run: await by.take(key) };
  }
  async function asking(title: string, ask: Omit<Input<"ask.create">, "run">) {
    const { key, run } = await held(agent, title);
    await agent.call("ask.create", { run, ...ask });
    return key;
  }
  async function submitted(by: Client, title: string, fields: Partial<Input<"task.create">> = {}) {
    const key = await task(title, fields);
    await repository.submit(by, key, "Done.", { "notes.txt": `one\nedit ${++edits}\n` });
    return key;
  }

  const anyones = {
    backlog: () => task("Parked", { status: "backlog" }),
    ready: async () => task("Ready", { labels: ["web"], parent: await task("Epic") }),
    permission: () => asking("Asking leave", { kind: "permission", text: "make clean" }),
    question: () => asking("Asking which", { text: "Which one?", options: ["This"] }),
    submitted: () => submitted(agent, "Submitted"),
    stuck: async () => {
      const first = await task("Cancelled");
      const key = await task("Stuck", { depends_on: [first] });
      await owner.call("task.move", { task: first, status: "cancelled" });
      return key;
    },
    reworked: async () => {
      const key = await submitted(agent, "Reworked", { policy: { checks: ["test"] } });
      // The check is wanted once the tracker has read the submission.
      await expect(async () => {
        const { run } = await agent.call("task.take", { kinds: ["check"], task: key });
        await agent.call("check.report", { run: run?.id ?? "", state: "fail", output: "FAIL" });
      }).toPass({ intervals: [50], timeout: 60_000 });
      await agent.take(key);
      return key;
    },
    done: async () => (await owner.call("task.move", { task: await task("Finished"), status: "done" })).key,
  };
  const own = {
    held: async () => (await held(me, "Mine")).key,
    submitted: () => submitted(me, "Mine to be judged"),
    draft: async () =>
      (await me.call("task.create", { project, title: "Part", parent: (await held(me, "Split")).key })).key,
  };
  const works = (await owner.call("rights.get", {})).workers.includes(name);
  const tasks = [
    ...Object.entries(anyones),
    ...Object.entries(works ? own : {}).map(([state, make]) => [`own ${state}`, make] as const),
  ];

  /** Gives a screen that lists things a new one of each kind. */
  const filled =
    (address: string, ...makers: (() => Promise<unknown>)[]) =>
    async () => {
      for (const make of makers) await make();
      return address;
    };
  const file = () => owner.call("file.write", { project, path: `docs/plan-${++edits}.md`, text: "# Plan" });
  const working = () => held(agent, "Under way");
  const mention = () => agent.call("chat.send", { project, text: `@${name} look` });

  /** A board with that one card. */
  const alone = (make: () => Promise<string>) => async () => {
    const [key, label] = [await make(), `alone-${++edits}`];
    await owner.call("task.update", { task: key, labels: [label] });
    return `/projects/${project}?label=${label}`;
  };
  const { backlog, done } = anyones;
  const cards = {
    backlog,
    ready: () => task("Ready"),
    held: async () => (await working()).key,
    submitted: anyones.submitted,
    done,
    "own held": own.held,
  };

  const screens: Record<string, Screen> = {
    board: filled(`/projects/${project}`, anyones.backlog, ...(works ? [own.held] : [])),
    list: filled(`/projects/${project}?view=list&q=Parked`, anyones.backlog),
    inbox: filled("/inbox", anyones.permission, anyones.question, anyones.submitted, anyones.stuck, mention),
    ...Object.fromEntries(tasks.map(([state, make]) => [`${state} task`, async () => `/tasks/${await make()}`])),
    ...Object.fromEntries(
      Object.entries(works ? cards : { backlog }).map(([state, make]) => [`${state} card`, alone(make)]),
    ),
    review: async () => `/tasks/${await anyones.submitted()}/review`,
    ...(works && { "own review": async () => `/tasks/${await own.submitted()}/review` }),
    "all tasks": () => "/tasks?q=Finished",
    report: () => "/report",
    chat: filled("/chat", mention, async () => works && me.call("chat.send", { project, text: "Mine" })),
    team: filled("/team", working),
    agent: () => `/team/${agent.name}`,
    owner: () => "/team/owner",
    self: () => `/team/${name}`,
    run: async () => `/runs/${(await working()).run}`,
    files: filled(`/projects/${project}/files?path=docs/`, file),
    file: async () => `/projects/${project}/files?path=${(await file()).path}`,
    workflows: () => "/workflows",
    insights: () => "/insights",
    "project settings": () => `/projects/${project}/settings`,
    settings: () => "/settings",
  };
  return { name, screens };
}
