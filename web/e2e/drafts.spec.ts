import type { Page } from "@playwright/test";
import { button, column, expect, password, pick, signIn, taskStatus, test, textbox } from "./fixtures";
import { inspect } from "./inspect";
import { failedRequests, loseReply } from "./network";
import { Repository } from "./repository";

test.beforeEach(({ tolerated }) => void tolerated.push(failedRequests));

const unreachable = (page: Page) => page.getByText("The server cannot be reached").first();

test("a retry after a lost reply posts one message, also after a reload", async ({ page, scene }) => {
  const task = await scene.task("Talked about");
  const question = await scene.agent.call("chat.send", { task, text: "Ready?" });
  await page.goto(`/tasks/${task}`);
  await button(page, "Reply").click();
  await loseReply(page, "chat.send");
  await textbox(page, "Message").fill("Yes");
  await button(page, "Send").click();
  await expect(unreachable(page)).toBeVisible();
  await page.reload();
  await button(page, "Send").click();
  await expect(textbox(page, "Message")).toHaveValue("");
  await textbox(page, "Message").fill("Yes");
  await button(page, "Send").click();
  await expect(textbox(page, "Message")).toHaveValue("");
  const { items } = await scene.owner.call("event.list", { task, types: ["message"], after: question.seq });
  expect(items.map(({ data }) => [data.text, data.reply_to])).toEqual([
    ["Yes", question.seq],
    ["Yes", undefined],
  ]);
});

test("a retry makes one task, one version of a file and one import", async ({ page, scene: { owner, project } }) => {
  await page.goto(`/projects/${project}`);
  await button(page.getByRole("main"), "New task").first().click();
  await textbox(page, "Title").fill("Once");
  await loseReply(page, "task.create");
  await button(page, "Create task").click();
  await expect(unreachable(page)).toBeVisible();
  await button(page, "Create task").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  // Chromium hides a file's content from whoever intercepts it, so these two show only that the key stays.
  const keys: unknown[] = [];
  await page.route(/\/api\/v1\/(files|import)\/(?!.*dry_run)/, (route) =>
    keys.push(route.request().headers()["idempotency-key"]) % 2 ? route.abort() : route.continue(),
  );
  await page.goto(`/projects/${project}/settings`);
  const csv = { name: "tasks.csv", mimeType: "text/csv", buffer: Buffer.from("title\nImported\n") };
  await page.locator("input[type=file]").setInputFiles(csv);
  await button(page, "Import").click();
  await expect(unreachable(page)).toBeVisible();
  await button(page, "Import").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.goto(`/projects/${project}/files`);
  const chooser = page.locator("input[type=file]");
  await chooser.setInputFiles(import.meta.filename);
  await expect(unreachable(page)).toBeVisible();
  await chooser.setInputFiles(import.meta.filename);
  await expect(page.getByRole("link", { name: "drafts.spec.ts" })).toBeVisible();
  expect(keys).toEqual([expect.any(String), keys[0], expect.any(String), keys[2]]);
  expect((await owner.call("task.list", { project })).items.map(({ title }) => title)).toEqual(["Once", "Imported"]);
});

test("quick add keeps every title on a slow and failing network", async ({ page, scene }) => {
  await scene.task("There before");
  await page.goto(`/projects/${scene.project}`);
  let cut = () => {};
  const slow = new Promise<void>((resolve) => (cut = resolve));
  await page.route("**/api/v1/task.create", (route) => slow.then(() => route.abort()), { times: 1 });
  const todo = column(page, "To do");
  await todo.getByRole("button", { expanded: false }).first().click();
  for (const title of ["One", "Two", "Three"]) {
    await textbox(todo, "Title").fill(title);
    await page.keyboard.press("Enter");
  }
  await textbox(todo, "Title").fill("Still typing");
  const unsent = todo.getByRole("list", { name: "Not saved yet" }).getByRole("listitem");
  await expect(unsent).toHaveText(["One", "Two", "Three"]);
  cut();
  await expect(unsent).toHaveText([/One.*Not saved/]);
  await expect(textbox(todo, "Title")).toHaveValue("Still typing");
  await inspect(page, "quick-add");

  await page.reload();
  await loseReply(page, "task.create");
  await button(unsent, "Try again").click();
  await expect(unreachable(page)).toBeVisible();
  await button(unsent, "Try again").click();
  await expect(unsent).toHaveCount(0);
  const { items } = await scene.owner.call("task.list", { project: scene.project });
  expect(items.map(({ title }) => title)).toEqual(["There before", "Two", "Three", "One"]);
});

test("review comments outlast new criteria and another's verdict, and join no later one", async ({
  page,
  scene,
  server,
}) => {
  const { owner, agent, project } = scene;
  const repository = new Repository(server.folder, { "README.md": "Hello\n" });
  await owner.call("project.update", { project, repo: { url: repository.url } });
  const task = await scene.task("Greet");
  await repository.submit(agent, task, "Greets", { "main.go": "package main\n" });
  await page.goto(`/tasks/${task}/review`);
  await button(page, "Comment on line 1").click();
  await textbox(page, "Your comment on line 1").fill("Name it greet");
  await textbox(page, "Review comment").fill("This is all wrong");

  const { revision = "" } = await owner.call("task.update", { task, acceptance: "It greets" });
  await expect(textbox(page, "Your comment on line 1")).toHaveValue("Name it greet");
  await button(page, "Show it").click();
  await expect(textbox(page, "Your comment on line 1")).toHaveValue("Name it greet");

  await owner.call("task.review", { task, revision, verdict: "reject", comment: "From elsewhere" });
  const unsent = page.getByRole("region", { name: "Unsent review comments" });
  await expect(unsent).toContainText(/This is all wrong.*main.go:1.*Name it greet/s);
  await repository.submit(agent, task, "Mended", { "main.go": "package greet\n" });
  await button(page, "Show it").click();
  await expect(textbox(page, "Review comment")).toHaveValue("");
  await inspect(page, "unsent-review");
  await button(page, "Approve").click();
  await expect(taskStatus(page, "Done")).toBeVisible();
  expect((await owner.call("task.get", { task })).reviews.at(-1)).toMatchObject({ comment: "", lines: [] });

  await button(unsent, "Post in the thread").click();
  await expect(page.getByRole("article", { name: "owner" })).toContainText("Name it greet");
  await expect(unsent).toBeHidden();
});

test("drafts wait for their author when a session ends and another person signs in", async ({
  browse,
  scene,
  server,
  tolerated,
}) => {
  tolerated.push(/WebSocket/);
  const [anna, boris] = [`anna-${scene.project}`.toLowerCase(), `boris-${scene.project}`.toLowerCase()];
  for (const name of [anna, boris]) await scene.owner.add(name, { kind: "human", projects: [scene.project] });
  await signIn(server, boris);
  const task = await scene.task("Shared desk");
  const page = await browse({ storageState: await signIn(server, anna) });
  async function comeNext(name: string) {
    await page.context().clearCookies();
    await page.reload();
    await textbox(page, "Name").fill(name);
    await page.getByLabel("Password").fill(password);
    await button(page, "Sign in").click();
  }

  await page.goto(`/tasks/${task}`);
  await textbox(page, "Message").fill("Private words");
  await comeNext(boris);
  await expect(textbox(page, "Message")).toHaveValue("");
  await comeNext(anna);
  await expect(textbox(page, "Message")).toHaveValue("Private words");
  for (const member of [anna, boris]) await scene.owner.call("member.update", { member, disabled: true });
});

test("Submit remembers the branch, so that a fix is what gets reviewed", async ({ page, browse, scene, server }) => {
  const { owner, project } = scene;
  const repository = new Repository(server.folder, { "README.md": "Hello\n" });
  await owner.call("project.update", { project, repo: { url: repository.url } });
  const task = await scene.task("By hand");
  async function begin(at: Page) {
    await owner.take(task);
    await at.goto(`/tasks/${task}`);
    await pick(at, "Status", "In review");
    await textbox(at, "What was done").fill("Done");
  }

  repository.push("my-work", { "a.txt": "first\n" });
  await begin(page);
  await textbox(page, "Pushed branch").fill("my-work");
  await page.reload();
  await pick(page, "Status", "In review");
  await expect(textbox(page, "Pushed branch")).toHaveValue("my-work");
  await loseReply(page, "task.submit");
  await button(page.getByRole("dialog"), "Submit").click();
  await expect(unreachable(page)).toBeVisible();
  await button(page.getByRole("dialog"), "Submit").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const { revision = "" } = await owner.call("task.get", { task });
  await owner.call("task.review", { task, revision, verdict: "reject", comment: "Mend it" });

  const head = repository.push("my-work", { "a.txt": "mended\n" });
  const elsewhere = await browse();
  await begin(elsewhere);
  await expect(textbox(elsewhere, "Pushed branch")).toHaveValue("my-work");
  await button(elsewhere.getByRole("dialog"), "Submit").click();
  await expect.poll(async () => (await owner.call("task.get", { task })).mr?.head).toBe(head);
});

test("an answer that somebody else got in ahead of is still at hand", async ({ page, scene }) => {
  const task = await scene.task("In doubt");
  const ask = await scene.agent.call("ask.create", { run: await scene.agent.take(task), text: "Which colour?" });
  await page.goto(`/tasks/${task}`);
  await textbox(page, "Your answer").fill("Green, for these reasons");
  await scene.owner.call("ask.answer", { ask: ask.id, answer: "Red" });
  await button(page.getByRole("region", { name: "Unsent answer" }), "Post in the thread").click();
  await expect(page.getByRole("article", { name: "owner" }).filter({ hasText: "for these reasons" })).toBeVisible();
});
