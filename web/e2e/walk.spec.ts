import { readFileSync } from "node:fs";
import type { Level } from "../src/api/types";
import { expect, signIn, test } from "./fixtures";
import { Walk } from "./walk";
import { screensFor } from "./walk-scene";

test.use({ board: "walk" });

const everyonesWrites = ["inbox.read", "member.login_link"];
const workersWrites = [
  ...["task.create", "task.update", "task.take", "task.release", "task.submit", "task.review"],
  ...["ask.answer", "chat.send", "chat.edit", "file.write", "file.move", "file.delete"],
];
const workersDrags = ["task.take", "task.release", "task.submit"];
const managersWrites = [
  ...["task.move", "task.assign", "check.retry", "run.stop", "run.steer"],
  ...["project.update", "member.update", "template.start"],
];

/** A manager gets a score of controls on each task, and these states change none of its rights. */
const alikeForAManager = /^(ready|permission|question|submitted|stuck|done|own held|own draft) task$/;

/** The longer walks go in two parts at once. */
type Part = "all" | "tasks" | "others";
const ofOneTask = / task$/;

/** Screens whose other controls are met on a project's board. */
const narrowed: [screens: RegExp, controls: RegExp][] = [
  [/ card$/, /^drag /],
  [/^all tasks$/, /^New task$/],
];

/** `writes` and `drags` are some that the walk must come to, or it has stopped finding controls. */
const people: { project: string; level: Level; writes: string[]; drags: string[]; skipped?: RegExp }[] = [
  { project: "VERA", level: "viewer", writes: everyonesWrites, drags: [] },
  { project: "WILL", level: "worker", writes: [...everyonesWrites, ...workersWrites], drags: workersDrags },
  {
    project: "MONA",
    level: "manager",
    writes: [...everyonesWrites, ...workersWrites, ...managersWrites],
    drags: [...workersDrags, "task.move"],
    skipped: alikeForAManager,
  },
];

/** The pages behind the sign-in, each as a pattern for its address. */
const routes = [...readFileSync(`${import.meta.dirname}/../src/router.tsx`, "utf8").matchAll(/path: "(\/.+?)"/g)]
  .map(([, path = ""]) => new RegExp(`^${path.replace(/\$\w+/g, "[^/]+")}$`))
  .filter((route) => !route.test("/welcome") && !route.test("/auth/oidc/callback"));

test("a viewer, a worker and a one-project manager use every control that they are offered, and none is forbidden", async ({
  server,
  browse,
  tolerated,
}) => {
  test.setTimeout(900_000);
  // The walk writes nonsense in every field, and takes no care of the order.
  tolerated.push(/status of (400|401|404|409)/);
  const walks: Walk[] = [];

  /** Walks some of the screens, as a person of its own in a project of its own. */
  async function walkThrough(project: string, level: Level, part: Part, skipped?: RegExp) {
    const { name, screens } = await screensFor(server, project, level);
    const page = await browse({
      storageState: await signIn(server, name),
      reducedMotion: "reduce",
      viewport: { width: 1100, height: 640 },
    });
    const visited: string[] = [];
    page.on("framenavigated", (frame) => visited.push(new URL(frame.url()).pathname));
    const walk = new Walk(page);
    await walk.begin();
    // What every page has is used in the other part.
    if (part === "tasks") await walk.visit("frame", () => "/settings", [], /^$/);
    for (const [title, screen] of Object.entries(screens)) {
      if (skipped?.test(title) || (part !== "all" && ofOneTask.test(title) !== (part === "tasks"))) continue;
      const keys = title === "backlog task" ? [..."/?abcdefhijklmnopqrstuvwxyz"] : [];
      await walk.visit(title, screen, keys, narrowed.find(([screens]) => screens.test(title))?.[1]);
    }
    if (part !== "tasks") walks.push(walk);
    await walk.followLinks();
    expect.soft(walk.faults).toEqual([]);
    return { walk, visited };
  }

  // Side by side, since each spends much of its time waiting.
  await Promise.all(
    people.map(async ({ project, level, writes, drags, skipped }) => {
      const parts: Part[] = drags.length === 0 ? ["all"] : ["tasks", "others"];
      const done = await Promise.all(
        parts.map((part, index) => walkThrough(project + "AB".charAt(index), level, part, skipped)),
      );
      const used = done.reduce((sum, { walk }) => sum + walk.used, 0);
      const missed = done.flatMap(({ walk }) => walk.missed);
      test.info().annotations.push({ type: level, description: `${used} used, ${missed.length} missed` });
      expect.soft(missed.length, missed.join("\n")).toBeLessThan(used / 10);
      const undone = [
        ...writes.filter((write) => !done.some(({ walk }) => walk.succeeded.has(write))),
        ...drags
          .filter((write) => !done.some(({ walk }) => walk.dragged.has(write)))
          .map((write) => `${write} by a drag`),
      ];
      expect.soft(undone, `what a ${level} never did`).toEqual([]);
      const unvisited = routes.filter((route) => !done.some(({ visited }) => visited.some((path) => route.test(path))));
      expect.soft(unvisited, "unvisited").toEqual([]);
    }),
  );

  // A pause of the whole board would have stopped the others' scenes.
  await server.owner.call("board.update", { paused: true });
  for (const walk of walks) {
    await walk.visit("paused", () => "/inbox", [], /^Resume/);
    expect.soft(walk.faults).toEqual([]);
  }
});
