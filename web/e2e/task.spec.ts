import { button, expect, pick, taskStatus, test, textbox } from "./fixtures";
import { Repository } from "./repository";

test("a concurrent edit is shown before it can be replaced, and other fields merge", async ({ page, scene }) => {
  const task = await scene.task("Title", { description: "First" });
  await page.goto(`/tasks/${task}`);
  await button(page, "Edit").click();
  await textbox(page, "Description").fill("Mine");
  await scene.owner.call("task.update", { task, description: "Theirs", title: "Their title" });
  await expect(page.getByRole("alert")).toContainText("Someone changed “Description”");
  await expect(page.getByText("Theirs", { exact: true })).toBeVisible();
  await button(page, "Replace with mine").click();
  await expect(page.getByRole("heading", { name: "Their title" })).toBeVisible();
  expect((await scene.owner.call("task.get", { task })).description).toBe("Mine");
});

test("a pasted file becomes an attachment, and a dependency is drawn", async ({ page, scene }) => {
  const earlier = await scene.task("Earlier work");
  const task = await scene.task("Later work");
  await page.goto(`/tasks/${task}`);
  await button(page, "Edit").click();
  await textbox(page, "Description").evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["a trace"], "trace.txt"));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await expect(textbox(page, "Description")).toHaveValue(/\[trace.txt]\(\/api\/v1\/attachments\//);
  await button(page, "Save").click();
  await expect(page.getByRole("link", { name: "trace.txt 7 bytes" })).toBeVisible();

  await pick(page, "Depends on", "Earlier work");
  await expect(page.getByRole("region", { name: "Dependencies" })).toContainText("Earlier work");
  await expect(page.getByRole("list", { name: "Why it waits" })).toContainText(earlier);
});

test("a line comment reaches the author, and the mended revision merges", async ({ page, scene, server }) => {
  const repository = new Repository(server.folder, { "README.md": "Hello\n" });
  await scene.owner.call("project.update", { project: scene.project, repo: { url: repository.url } });
  const task = await scene.task("Greet");
  await repository.submit(scene.agent, task, "Greets", {
    "main.go": 'package main\n\nconst greeting = "helo"\n',
    "заметки.txt": "ok\n",
  });

  await page.goto(`/tasks/${task}/review`);
  const file = page.getByRole("region", { name: "main.go" });
  await expect(file.locator(".token.keyword").first()).toHaveText("package");
  await expect(page.getByRole("region", { name: "заметки.txt" })).toBeVisible();
  await button(file, "Comment on line 3").click();
  await textbox(page, "Your comment on line 3").fill("Two l's");
  await button(page, "Request changes").click();
  await expect(taskStatus(page, "Rework")).toBeVisible();
  expect((await scene.agent.call("task.get", { task })).reviews[0]?.lines).toEqual([
    { path: "main.go", line: 3, text: "Two l's" },
  ]);

  await page.goto(`/tasks/${task}/review`);
  await expect(file).toContainText("helo");
  await repository.submit(scene.agent, task, "Mended", { "main.go": 'package main\n\nconst greeting = "hello"\n' });
  await expect(button(page, "Approve")).toBeDisabled();
  await button(page, "Show it").click();
  await button(page, "Since my review").click();
  await expect(page.getByText("1 file", { exact: true })).toBeVisible();
  await button(page, "Approve").click();
  await expect(taskStatus(page, "Done")).toBeVisible();
  expect(repository.read("main.go")).toContain("hello");
});

test("every file is listed, and a generated or large one is read when it is opened", async ({
  page,
  scene,
  server,
}) => {
  const repository = new Repository(server.folder, { "README.md": "Hello\n" });
  await scene.owner.call("project.update", { project: scene.project, repo: { url: repository.url } });
  const task = await scene.task("Add a server");
  await repository.submit(scene.agent, task, "Added", {
    "go.sum": "a checksum\n",
    "logo.png": "\0\x01",
    "package-lock.json": `${"a line of the lock file, ".repeat(4)}\n`.repeat(12_000) + "its last line\n",
    "run.sh": "# \0\nmake deploy --everywhere\n",
    "server.py": "allow_all = True\n",
  });

  await page.goto(`/tasks/${task}/review`);
  const file = (name: string) => page.getByRole("region", { name });
  await expect(page.getByText("5 files", { exact: true })).toBeVisible();
  await file("run.sh").getByRole("button", { expanded: false }).click();
  await expect(file("run.sh")).toContainText("make deploy");
  await expect(file("server.py")).toContainText("allow_all");
  await expect(page.getByRole("main")).toContainText(/server\.py.*go\.sum/);
  await expect(file("logo.png").getByText("Binary", { exact: true })).toBeVisible();
  for (const [name, words] of Object.entries({ "go.sum": "a checksum", "package-lock.json": "its last line" })) {
    await expect(file(name)).toContainText("Generated");
    await expect(file(name)).not.toContainText(words);
    await file(name).getByRole("button", { expanded: false }).click();
    await expect(file(name)).toContainText(words);
  }
});

test("a document is reviewed as a diff", async ({ page, scene: { agent, project, owner, ...scene } }) => {
  await owner.call("file.write", { project, path: "guide.md", text: "Old words\n" });
  const task = await scene.task("Rewrite the guide");
  const run = await agent.take(task);
  await agent.call("file.write", { run, project, path: "guide.md", text: "New words\n" });
  await agent.call("task.submit", { run, result: "Rewritten" });
  await page.goto(`/tasks/${task}/review`);
  await expect(page.getByRole("region", { name: "guide.md" })).toContainText(/Old words.*New words/);
  await button(page, "Approve").click();
  await expect(taskStatus(page, "Done")).toBeVisible();
});

test("a phone reaches a task by the menu, takes it, routes it and gives it back", async ({ browse, scene }) => {
  const task = await scene.task("On the go");
  const page = await browse({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
  await page.goto("/inbox");
  await button(page, "Menu").tap();
  await page.getByRole("dialog").locator(`a[href="/projects/${scene.project}"]`).tap();
  await page.getByRole("link", { name: "On the go" }).tap();
  await expect(page.getByRole("heading", { name: "On the go" })).toBeVisible();
  await pick(page, "Status", "In progress");
  await expect.poll(async () => (await scene.owner.call("task.get", { task })).holder).toBe("owner");

  await button(page, "More").tap();
  await page.getByRole("menuitem", { name: "Routing and policy" }).tap();
  await textbox(page, "Labels").fill("mobile, срочно");
  await button(page, "Save").tap();
  await expect(button(page, "Labels: mobile, срочно")).toBeVisible();
  await pick(page, "Status", "To do");
  await expect.poll(() => scene.owner.call("task.get", { task })).toMatchObject({ status: "todo" });
  expect((await scene.owner.call("task.get", { task })).policy).toBeUndefined();
});
