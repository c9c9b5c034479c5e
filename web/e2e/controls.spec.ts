import type { Input } from "../src/api/types";
import { button, column, expect, pick, settled, signIn, test as base, textbox } from "./fixtures";
import { Repository } from "./repository";
import type { Page, Route } from "@playwright/test";

type Level = Input<"member.create">["level"];

/** Opens a page as a new person, who has only the scene's project. */
const test = base.extend<{ as: (level: Level, address: string) => Promise<Page> }>({
  as: ({ server, scene, browse }, provide) =>
    provide(async (level, address) => {
      const name = `${level}-${scene.project.toLowerCase()}`;
      await scene.owner.add(name, { kind: "human", level, projects: [scene.project] });
      const page = await browse({ storageState: await signIn(server, name) });
      await page.goto(address);
      await expect(page.locator("h1")).toBeVisible();
      await settled(page);
      return page;
    }),
});

test("a viewer's C opens nothing, until they are made a worker", async ({ as, scene }) => {
  const page = await as("viewer", `/projects/${scene.project}`);
  await page.keyboard.press("c");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).not.toContainText("New task");
  await page.keyboard.press("Escape");

  await scene.owner.call("member.update", { member: `viewer-${scene.project.toLowerCase()}`, level: "worker" });
  await expect(button(page, "New task")).toBeVisible();
  await page.keyboard.press("c");
  await expect(page.getByRole("dialog", { name: "New task" })).toBeVisible();
});

test("a worker takes and submits with buttons, and is offered no edit, priority, Done or approval of their own", async ({
  as,
  scene,
}) => {
  const page = await as("worker", `/tasks/${await scene.task("Paint")}`);
  await button(page, "Take").click();
  await expect(button(page, "Give back")).toBeVisible();
  await expect(button(page, "Edit")).toHaveCount(0);
  await expect(button(page, "Priority: Medium")).toBeDisabled();
  await button(page, "Status: In progress").click();
  await expect(page.getByRole("option")).toHaveText(["To do", "In progress", "In review"]);
  await page.keyboard.press("Escape");

  await button(page, "Submit for review").click();
  await textbox(page, "What was done").fill("Painted");
  await button(page, "Submit").click();
  await page.getByRole("link", { name: "Review", exact: true }).click();
  await expect(page.getByText("You worked on this, so somebody else approves it.")).toBeVisible();
  await expect(button(page, "Approve")).toHaveCount(0);
});

test("a one-project manager pauses that project, and not everything", async ({ as, scene }) => {
  const page = await as("manager", "/team");
  await expect(button(page, "Pause everything")).toHaveCount(0);
  await page.goto(`/projects/${scene.project}`);
  await page.getByRole("button", { name: /^Pause Project/ }).click();
  await expect(page.getByRole("button", { name: /^Resume Project/ })).toBeVisible();
  expect((await scene.owner.call("project.get", { project: scene.project })).paused).toBe(true);
});

test("a drag from the backlog that the server refuses changes nothing", async ({ page, scene, tolerated }) => {
  tolerated.push(/409/);
  const [first, task] = [await scene.task("First"), await scene.task("Parked", { status: "backlog" })];
  await page.goto(`/projects/${scene.project}`);
  const card = page.getByRole("article", { name: "Parked" });
  await expect(card).toHaveAttribute("draggable", "true");
  // A colleague makes it wait after the browser was told that it can be taken.
  await page.route("**/task.take", async (route) => {
    await scene.owner.call("task.update", { task, depends_on: [first] });
    await route.continue();
  });
  await card.dragTo(column(page, "In progress"));
  await expect(page.getByRole("alert")).toContainText(first);
  await expect(column(page, "Backlog")).toContainText("Parked");
  const { status, assignee } = await scene.owner.call("task.get", { task });
  expect([status, assignee]).toEqual(["backlog", undefined]);
});

test("bulk Done says what it waives, stops and skips, and waits for a yes", async ({ page, scene }) => {
  const { project, owner, agent } = scene;
  const [reviewed, held, cancelled] = [await scene.task("One"), await scene.task("Two"), await scene.task("Three")];
  await agent.call("task.submit", { run: await agent.take(reviewed), result: "Done" });
  await agent.take(held);
  await owner.call("task.move", { task: cancelled, status: "cancelled" });
  await page.goto(`/projects/${project}?view=list&status=any`);
  await page.getByRole("checkbox").first().check();
  await button(page, "Select all").click();
  await expect(page.getByText("3 selected")).toBeVisible();
  await pick(page.getByRole("group", { name: "Selected tasks" }), "Status", "Done");

  const dialog = page.getByRole("dialog", { name: "Move 2 tasks to Done?" });
  await expect(dialog).toContainText(
    `2 tasks will be closed without the review or checks that they need.${reviewed}, ${held}`,
  );
  await expect(dialog).toContainText(`Work on 1 task will be stopped.${held}`);
  await expect(dialog).toContainText("1 task will be skipped");
  await expect(dialog.getByRole("listitem")).toContainText(cancelled);
  expect((await owner.call("task.count", { project })).counts.done ?? 0).toBe(0);
  await button(dialog, "Move tasks").click();
  await expect(page.getByText("2 tasks changed")).toBeVisible();
});

test("Select all takes every task that matches, loaded or not", async ({ page, scene: { project, owner } }) => {
  const chores = (length: number) => Array.from({ length }, (_, n) => ({ ref: `r${n}`, title: `Chore ${n}` }));
  // Those that have to move come last, past the rows that the list loads and the first page that Select all reads.
  await owner.call("task.plan", { project, status: "todo", tasks: chores(200) });
  await owner.call("task.plan", { project, tasks: [...chores(25), { ref: "other", title: "Other" }] });
  await page.goto(`/projects/${project}?view=list&q=chore`);
  await page.getByRole("checkbox").first().check();
  await button(page, "Select all").click();
  await expect(page.getByText("225 selected")).toBeVisible();
  await pick(page.getByRole("group", { name: "Selected tasks" }), "Status", "To do");
  const mayLeave = () => page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  const first = new Promise<Route>((held) => void page.route("**/task.move", held, { times: 1 }));
  await button(page.getByRole("dialog", { name: "Move 25 tasks to To do?" }), "Move tasks").click();
  const held = await first;
  expect(await mayLeave()).toBe(false);
  await held.continue();
  await expect(page.getByText("25 tasks changed")).toBeVisible();
  expect(await mayLeave()).toBe(true);
  expect((await owner.call("task.count", { project })).counts).toMatchObject({ todo: 225, backlog: 1 });
});

test("a deleted line takes a comment, apart from the line that has its number now", async ({ page, server, scene }) => {
  const repository = new Repository(server.folder, { "a.txt": "one\ntwo\n" });
  await scene.owner.call("project.update", { project: scene.project, repo: { url: repository.url } });
  const task = await scene.task("Reword");
  await repository.submit(scene.agent, task, "Reworded", { "a.txt": "one\n2\n" });
  await page.goto(`/tasks/${task}/review`);
  await button(page, "Comment on deleted line 2").click();
  await textbox(page, "Your comment on deleted line 2").fill("Keep this");
  await button(page, "Comment on line 2").click();
  await textbox(page, "Your comment on line 2").fill("Not this");
  await button(page, "Request changes").click();
  await expect(page.getByText("a.txt:2 (deleted line)")).toBeVisible();
  expect((await scene.owner.call("task.get", { task })).reviews[0]?.lines).toEqual([
    { path: "a.txt", line: 2, old: true, text: "Keep this" },
    { path: "a.txt", line: 2, text: "Not this" },
  ]);
});

test("a file that is moved to a folder keeps its name", async ({ page, scene: { project, owner } }) => {
  await owner.call("file.write", { project, path: "plan.md", text: "# Plan" });
  await page.goto(`/projects/${project}/files`);
  await button(page, "Actions for plan.md").click();
  await page.getByRole("menuitem", { name: "Rename or move" }).click();
  await textbox(page, "Path").fill("folder/");
  await button(page, "Save").click();
  await page.getByRole("link", { name: "folder" }).click();
  await expect(page.getByRole("link", { name: "plan.md" })).toBeVisible();
});

test("at 1280 px the whole board is on screen", async ({ page, scene }) => {
  await scene.task("A title that is long enough to want a wide column of its own", { labels: ["a-long-label-too"] });
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(`/projects/${scene.project}`);
  await expect(column(page, "To do").getByRole("article")).toBeVisible();
  await expect(column(page, "Done")).toBeInViewport({ ratio: 1 });
});

test("Done asks before it waives a review, and only then", async ({ page, scene: { owner, project, task } }) => {
  const guarded = await task("Guarded");
  await task("Free", { policy: { human_approvals: 0, agent_approvals: 0 } });
  await page.goto(`/projects/${project}`);
  await pick(page.getByRole("article", { name: "Free" }), "Status", "Done");
  await expect(column(page, "Done")).toContainText("Free");
  await page.getByRole("article", { name: "Guarded" }).dragTo(column(page, "Done"));
  await expect(page.getByRole("dialog")).toContainText("without the review or checks that it needs");
  expect((await owner.call("task.get", { task: guarded })).status).toBe("todo");
  await button(page, "Close task").click();
  await expect(column(page, "Done")).toContainText("Guarded");
});
