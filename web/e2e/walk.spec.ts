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
const managersWrites = [
  ...["task.move", "task.assign", "check.retry", "run.stop", "run.steer"],
  ...["project.update", "member.update", "template.start"],
];

/** A manager gets a score of controls on each task, and these states change none of its rights. */
const alikeForAManager = /^(ready|permission|question|submitted|stuck|done|own held|own draft) task$/;

/** `writes` are some that the walk must come to, or it has stopped finding controls. */
const people: { project: string; level: Level; writes: string[]; skipped?: RegExp }[] = [
  { project: "VERA", level: "viewer", writes: everyonesWrites },
  { project: "WILL", level: "worker", writes: [...everyonesWrites, ...workersWrites] },
  {
    project: "MONA",
    level: "manager",
    writes: [...everyonesWrites, ...workersWrites, ...managersWrites],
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
  // Side by side, since each spends much of its time waiting.
  await Promise.all(
    people.map(async ({ project, level, writes, skipped }) => {
      const { name, screens } = await screensFor(server, project, level);
      const page = await browse({
        storageState: await signIn(server, name),
        reducedMotion: "reduce",
        viewport: { width: 1100, height: 640 },
      });
      const visited = new Set<string>();
      page.on("framenavigated", (frame) => visited.add(new URL(frame.url()).pathname));
      const walk = new Walk(page);
      walks.push(walk);
      await walk.begin();
      for (const [title, screen] of Object.entries(screens)) {
        if (skipped?.test(title)) continue;
        await walk.visit(title, screen, title === "backlog task" ? [..."/?abcdefhijklmnopqrstuvwxyz"] : []);
      }
      await walk.followLinks();
      test.info().annotations.push({ type: level, description: `${walk.used} used, ${walk.missed.length} missed` });
      expect.soft(walk.missed.length, walk.missed.join("\n")).toBeLessThan(walk.used / 10);
      expect
        .soft(
          writes.filter((write) => !walk.succeeded.has(write)),
          `what a ${level} never did`,
        )
        .toEqual([]);
      expect
        .soft(
          routes.filter((route) => ![...visited].some((path) => route.test(path))),
          "unvisited",
        )
        .toEqual([]);
    }),
  );

  // A pause of the whole board would have stopped the others' scenes.
  await server.owner.call("board.update", { paused: true });
  for (const walk of walks) {
    await walk.visit("paused", () => "/inbox", [], /^Resume/);
    expect.soft(walk.faults).toEqual([]);
  }
});
