import { button, expect, settled, test, textbox } from "./fixtures";
import { inspect } from "./inspect";
import { deafen, failedRequests } from "./network";
import { Repository } from "./repository";

const twentyLines = Array.from({ length: 20 }, (_, index) => `Line ${index + 1}`).join("\n");

test.beforeEach(({ tolerated }) => void tolerated.push(failedRequests));

test("the other's paragraph is in view, no key erases it, and both edits can be kept", async ({ page, scene }) => {
  const task = await scene.task("Long", { description: twentyLines, acceptance: twentyLines });
  await page.setViewportSize({ width: 1280, height: 640 });
  await page.goto(`/tasks/${task}`);
  await button(page, "Edit").click();
  await textbox(page, "Description").fill(`My opening\n${twentyLines}`);
  await scene.owner.call("task.update", { task, description: `${twentyLines}\nTheir paragraph`, title: "Their title" });
  await expect(page.getByRole("alert").getByText("Their paragraph")).toBeInViewport({ ratio: 1 });
  await inspect(page, "clash");

  const sent: string[] = [];
  page.on("request", (request) => request.url().endsWith("task.update") && sent.push(request.postData() ?? ""));
  await textbox(page, "Description").press("Control+Enter");
  await textbox(page, "Title").press("Enter");
  await button(page, "Keep both").click();
  await textbox(page, "Description").press("Control+Enter");
  await expect(page.getByRole("heading", { name: "Their title" })).toBeVisible();
  expect(sent.map((body) => JSON.parse(body) as unknown)).toEqual([
    {
      task,
      description: `My opening\n${twentyLines}\nTheir paragraph`,
      expect: { description: `${twentyLines}\nTheir paragraph` },
    },
  ]);
});

test("an earlier text is in the activity, and comes back", async ({ page, scene }) => {
  const task = await scene.task("Title", { description: "Kept\nThe lost paragraph" });
  await scene.owner.call("task.update", { task, description: "Kept\nA mistake" });
  await scene.owner.call("task.update", { task, title: "A later title" });
  await page.goto(`/tasks/${task}`);
  await expect(page.getByText(`owner edited ${task}: description`)).toBeVisible();
  await button(page, "Show the earlier text").first().click();
  await expect(page.getByRole("dialog")).toContainText("The lost paragraph");
  await inspect(page, "earlier-text");
  await button(page, "Restore").click();
  await expect(button(page, "Show the earlier text")).toHaveCount(3);
  expect(await scene.owner.call("task.get", { task })).toMatchObject({
    title: "A later title",
    description: "Kept\nThe lost paragraph",
  });
});

test("a stale label dialog and a stale rail change only their own fields", async ({ page, scene }) => {
  const { owner } = scene;
  const [task, earlier] = [await scene.task("Labelled", { labels: ["old"] }), await scene.task("Earlier work")];
  await deafen(page);
  await page.goto(`/tasks/${task}`);
  await button(page, "Labels: old").click();
  await textbox(page, "Labels").fill("old, mine");
  await owner.call("task.update", { task, labels: ["theirs"], gated: true });
  await textbox(page, "Labels").press("Enter");
  await expect(page.getByRole("alert")).toContainText(/Someone changed “Labels”.*theirs/);
  await button(page, "Keep both").click();
  await button(page, "Save").click();
  await expect(button(page, "Labels: theirs, mine")).toBeVisible();

  await button(page, "Depends on").click();
  await expect(page.getByRole("option", { name: "Earlier work" })).toBeVisible();
  await owner.call("task.update", { task, priority: 0 });
  await page.getByRole("option", { name: "Earlier work" }).click();
  await expect.poll(() => owner.call("task.get", { task })).toMatchObject({ depends_on: [earlier], gated: true });
});

test("a stale tab gives an agent back neither its projects nor its budget", async ({ page, scene }) => {
  const { owner, project } = scene;
  const { name: member } = await owner.add(`${scene.agent.name}-wide`, { daily_budget: { runs: 100 } });
  await deafen(page);
  await page.goto(`/team/${member}`);
  const runs = page.getByRole("spinbutton", { name: "Runs a day" });
  await expect(runs).toHaveValue("100");
  await owner.call("member.update", { member, projects: [project], daily_budget: { runs: 5 } });
  await textbox(page, "Capabilities").fill("go");
  await page.getByRole("spinbutton", { name: "Dollars a day" }).fill("3");
  await button(page, "Save").click();
  await expect(runs).toHaveValue("5");
  expect(await owner.call("member.get", { member })).toMatchObject({
    capabilities: ["go"],
    projects: [project],
    daily_budget: { runs: 5, cost_usd: 3 },
  });

  await owner.call("member.update", { member, daily_budget: { runs: 1 } });
  await runs.fill("50");
  await runs.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/Someone changed “Runs a day”.*1/);
  await button(page, "Take theirs").click();
  await expect(runs).toHaveValue("1");
  await owner.call("member.update", { member, disabled: true });
});

test("project settings merge by field, and instructions are replaced only in sight", async ({ page, scene }) => {
  const { owner, project } = scene;
  await deafen(page);
  await page.goto(`/projects/${project}/settings`);
  await textbox(page, "Standing instructions").fill("Mine");
  await page.reload();
  await textbox(page, "Checks").fill("test");
  await owner.call("project.update", { project, instructions: "Theirs", policy: { agent_approvals: 2 } });
  await textbox(page, "Standing instructions").press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText(/Someone changed “Standing instructions”.*Theirs/);
  await inspect(page, "clash-in-settings");
  await button(page, "Replace with mine").click();
  await textbox(page, "Checks").press("Enter");
  await expect
    .poll(() => owner.call("project.get", { project }))
    .toMatchObject({ instructions: "Mine", policy: { agent_approvals: 2, checks: ["test"] } });
});

test("a message that was edited elsewhere is shown first", async ({ page, scene }) => {
  const task = await scene.task("Talked about");
  const { seq } = await scene.owner.call("chat.send", { task, text: "First" });
  await page.goto(`/tasks/${task}`);
  await button(page, "Edit message").click();
  const dialog = page.getByRole("dialog");
  await textbox(dialog, "Message").fill("From the laptop");
  await scene.owner.call("chat.edit", { seq, text: "From the phone" });
  await expect(dialog.getByRole("alert")).toContainText("From the phone");
  await button(dialog, "Replace with mine").click();
  await expect(page.getByRole("article", { name: "owner" })).toContainText("From the laptop");
});

test("a new document or an upload replaces no file, and an edit shows the other's", async ({ page, scene }) => {
  const { owner, project } = scene;
  const path = "plan.md";
  const text = async () => (await owner.call("file.read", { project, path })).text;
  await owner.call("file.write", { project, path, text: "One\nTwo" });
  await page.goto(`/projects/${project}/files`);
  await button(page, "New document").click();
  await textbox(page, "Path").fill(path);
  await textbox(page, "Text").fill("Another plan");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("plan.md exists already");
  await button(page, "Cancel").click();

  await page
    .locator("input[type=file]")
    .setInputFiles({ name: path, mimeType: "text/plain", buffer: Buffer.from("A\nB") });
  await expect(page.getByRole("dialog")).toContainText("These are here already: plan.md");
  expect(await text()).toBe("One\nTwo");
  await button(page, "Replace").click();
  await expect.poll(text).toBe("A\nB");

  await page.goto(`/projects/${project}/files?path=${path}`);
  await button(page, "Edit").click();
  await textbox(page, "Text").fill("Mine\nB");
  await owner.call("file.write", { project, path, text: "A\nTheirs" });
  await expect(page.getByRole("alert")).toContainText("Theirs");
  await button(page, "Keep both").click();
  await button(page, "Save").click();
  await expect.poll(text).toBe("Mine\nTheirs");
});

test("a new template replaces none, and a renamed one keeps its one schedule", async ({ page, scene }) => {
  const { owner, project } = scene;
  const [name, next] = [`report-${project.toLowerCase()}`, `digest-${project.toLowerCase()}`];
  const source = `steps:\n  - id: write\n    title: Write\nschedule:\n  cron: "0 9 1 1 *"\n  project: ${project}\n`;
  await owner.call("template.put", { name, source });
  await page.goto("/workflows");
  await button(page, "New template").click();
  await textbox(page, "Name").fill(name);
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText(`There is a template named ${name} already`);
  await button(page, "Cancel").click();

  await button(page, `Actions for ${name}`).click();
  await page.getByRole("menuitem", { name: "Edit or schedule" }).click();
  await textbox(page, "Name").fill(next);
  await button(page, "Save").click();
  await expect(page.getByRole("article", { name: next })).toBeVisible();
  const { items } = await owner.call("template.list", {});
  expect(items.filter(({ schedule }) => schedule?.project === project)).toMatchObject([{ name: next, source }]);
  await owner.call("template.delete", { name: next });
});

test("a stale repository form does not take away one that it never showed", async ({ page, scene, server }) => {
  const { owner, project } = scene;
  const another = () => new Repository(server.folder, { "README.md": "Hello\n" }).url;
  const [mine, theirs] = [another(), another()];
  const repo = async () => (await owner.call("project.get", { project })).repo;
  await deafen(page);
  await page.goto(`/projects/${project}/settings`);
  const url = textbox(page, "Git repository");
  await url.fill(mine);
  await owner.call("project.update", { project, repo: { url: theirs } });
  await url.press("Enter");
  await expect(page.getByRole("alert")).toContainText(theirs);
  await button(page, "Replace with mine").click();
  await expect.poll(repo).toMatchObject({ url: mine, base_branch: "main" });
  await settled(page);
  await url.fill("");
  await url.press("Enter");
  await expect.poll(repo).toBeUndefined();
});
