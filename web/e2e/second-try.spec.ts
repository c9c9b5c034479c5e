import type { Page } from "@playwright/test";
import { button, expect, pick, signIn, taskStatus, test, textbox } from "./fixtures";
import { failedRequests, loseReply } from "./network";

test.beforeEach(({ tolerated }) => void tolerated.push(failedRequests));

const unreachable = (page: Page) => page.getByText("The server cannot be reached").first();
const openNewTask = (page: Page) => button(page.getByRole("main"), "New task").first().click();
const storage = (page: Page) => page.evaluate(() => JSON.stringify(localStorage));

test("a second press moves a task that was moved back after a lost reply", async ({ page, scene }) => {
  const task = await scene.task("To and fro");
  await page.goto(`/tasks/${task}`);
  await loseReply(page, "task.move");
  await pick(page, "Status", "Backlog");
  await expect(unreachable(page)).toBeVisible();
  await expect(taskStatus(page, "Backlog")).toBeVisible();
  await scene.owner.call("task.move", { task, status: "todo" });
  await expect(taskStatus(page, "To do")).toBeVisible();
  await pick(page, "Status", "Backlog");
  await expect.poll(async () => (await scene.owner.call("task.get", { task })).status).toBe("backlog");
});

test("a new task keeps every field over a reload, and its retry makes one task", async ({ page, scene }) => {
  await page.goto(`/projects/${scene.project}`);
  await openNewTask(page);
  await pick(page.getByRole("dialog"), "Priority", "Urgent");
  await textbox(page, "Title").fill("Once");
  await page.getByLabel("I approve the plan first").check();
  await loseReply(page, "task.create");
  await button(page, "Create task").click();
  await expect(unreachable(page)).toBeVisible();
  await page.reload();
  await openNewTask(page);
  await expect(button(page.getByRole("dialog"), "Priority: Urgent")).toBeVisible();
  await button(page, "Create task").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await scene.owner.call("task.list", { project: scene.project })).items).toHaveLength(1);
  await openNewTask(page);
  await expect(textbox(page, "Title")).toHaveValue("");
});

test("another tab leaves an open new task alone", async ({ context, scene: { owner, project } }) => {
  const other = `${project}B`;
  await owner.call("project.create", { key: other, name: "Other" });
  const [first, second] = [await context.newPage(), await context.newPage()];
  await first.goto(`/projects/${project}`);
  await openNewTask(first);
  await textbox(first, "Title").fill("Mine");
  for (const [key, offered] of Object.entries({ [other]: "", [project]: "Mine" })) {
    await second.goto(`/projects/${key}`);
    await openNewTask(second);
    await expect(textbox(second, "Title")).toHaveValue(offered);
    await textbox(second, "Title").fill("Another");
    await button(second, "Create task").click();
    await expect(second.getByRole("dialog")).toBeHidden();
  }
  await button(first, "Cancel").click();
  await openNewTask(first);
  await expect(textbox(first, "Title")).toHaveValue("Mine");
});

test("erasing cleans the drafts of edits, also in a browser that was away", async ({ page, scene }) => {
  const { owner, project } = scene;
  const task = await scene.task("Leaky", { description: "hunter2" });
  const { seq } = await owner.call("chat.send", { task, text: "swordfish" });
  await owner.call("file.write", { project, path: "keys.md", text: "opensesame" });

  await page.goto(`/projects/${project}/files`);
  await page.getByRole("link", { name: "keys.md" }).click();
  await button(page, "Edit").click();
  await textbox(page, "Text").fill("opensesame, edited");
  await page.goto(`/tasks/${task}`);
  await page.getByRole("article", { name: "owner" }).getByRole("button", { name: /^Edit/ }).click();
  await textbox(page.getByRole("dialog"), "Message").fill("swordfish, edited");
  await owner.call("chat.delete", { seq });
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect.poll(() => storage(page)).not.toContain("swordfish");
  await button(page, "Edit").click();
  await textbox(page, "Title").fill("Innocent");
  await textbox(page, "Description").fill("hunter2, edited");
  expect(await storage(page)).toContain("opensesame");

  await page.goto("about:blank");
  await owner.call("task.update", { task, description: "Clean" });
  await owner.call("task.purge_history", { task });
  await owner.call("file.purge", { project, path: "keys.md" });
  await page.goto(`/tasks/${task}`);
  await expect.poll(() => storage(page)).not.toMatch(/hunter2|opensesame/);
  await expect(textbox(page, "Description")).toHaveValue("Clean");
  await expect(textbox(page, "Title")).toHaveValue("Innocent");
});

test("unsaved rights are kept, signing out asks, and a write without a session brings the sign-in form", async ({
  browse,
  scene,
  server,
}) => {
  const name = `keeper-${scene.project}`.toLowerCase();
  await scene.owner.add(name, { kind: "human", level: "owner" });
  const page = await browse({ storageState: await signIn(server, name) });
  await page.goto(`/team/${scene.agent.name}`);
  await textbox(page, "Capabilities").fill("rust");
  await page.reload();
  await expect(textbox(page, "Capabilities")).toHaveValue("rust");
  await button(page, name).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("dialog")).toContainText("You have unsent drafts");
  await button(page.getByRole("dialog"), "Cancel").click();
  await page.context().clearCookies();
  await textbox(page, "Capabilities").press("Enter");
  await expect(button(page, "Sign in")).toBeVisible();
  await scene.owner.call("member.update", { member: name, disabled: true });
});
