import { button, column, expect, pick, signIn, test, textbox } from "./fixtures";

test("two browsers see a task added, taken and submitted by dragging", async ({ page, browse, scene }) => {
  await scene.task("Already here");
  const other = await browse();
  await Promise.all([page, other].map((browser) => browser.goto(`/projects/${scene.project}`)));
  await button(page, "Add to Backlog").click();
  await textbox(page, "Title").fill("Draw the logo");
  await page.keyboard.press("Enter");
  await expect(column(other, "Backlog")).toContainText("Draw the logo");

  const card = page.getByRole("article", { name: "Draw the logo" });
  await expect(card).toHaveAttribute("draggable", "true");
  await card.dragTo(column(page, "In progress"));
  await expect(column(other, "In progress")).toContainText("Draw the logo");
  await column(page, "In progress").getByRole("article").dragTo(column(page, "In review"));
  await textbox(page, "What was done").fill("Drawn");
  await button(page, "Submit").click();
  await expect(column(other, "In review")).toContainText("Draw the logo");
  await expect(column(other, "Backlog").getByRole("article")).toHaveCount(0);
});

test("a card says why it waits, and a refused move says why and goes back", async ({ page, scene }) => {
  const first = await scene.task("First");
  await scene.task("Second", { depends_on: [first] });
  await page.goto(`/projects/${scene.project}`);
  const card = page.getByRole("article", { name: "Second" });
  await expect(card).toContainText(`Waits for ${first}`);
  await expect(card).toHaveAttribute("draggable", "true");
  await card.dragTo(column(page, "In progress"));
  await expect(page.getByRole("alert")).toContainText(first);
  await expect(column(page, "To do")).toContainText("Second");

  const run = await scene.agent.take(first);
  await expect(column(page, "In progress")).toContainText("Working");
  await scene.agent.call("run.append", { run, index: 0, entries: [{ kind: "tool", id: "1", text: "go test ./..." }] });
  await expect(column(page, "In progress")).toContainText("go test ./...");
});

test("the list edits in bulk, and its filters live in the address", async ({ page, scene }) => {
  for (const title of ["Red apple", "Green apple", "Pear"]) await scene.task(title);
  await page.goto(`/projects/${scene.project}`);
  await button(page, "List").click();
  await page.getByRole("searchbox", { name: "Filter" }).fill("apple");
  await expect(page).toHaveURL(/view=list&q=apple/);
  await page.reload();
  const boxes = page.getByRole("checkbox");
  await expect(boxes).toHaveCount(2);
  await boxes.first().check();
  await boxes.last().click({ modifiers: ["Shift"] });
  await pick(page.getByRole("group", { name: "Selected tasks" }), "Priority", "Urgent");
  await expect(page.getByText("2 tasks changed")).toBeVisible();
  const { items } = await scene.owner.call("task.list", { project: scene.project });
  expect(items.map((task) => task.priority)).toEqual([0, 0, 2]);
});

test("a long column loads by pages and keeps the DOM bounded", async ({ page, scene }) => {
  const tasks = Array.from({ length: 200 }, (_, n) => ({ ref: `r${n}`, title: `Chore ${n}` }));
  await scene.owner.call("task.plan", { project: scene.project, tasks });
  await page.goto(`/projects/${scene.project}`);
  const cards = column(page, "Backlog").getByRole("article");
  await expect(column(page, "Backlog")).toContainText("200");
  await cards.first().hover();
  await expect(async () => {
    await page.mouse.wheel(0, 5000);
    await expect(cards.last()).toContainText("Chore 199", { timeout: 300 });
  }).toPass();
  expect(await cards.count()).toBeLessThan(40);
});

test("a viewer is offered nothing to change", async ({ server, browse, scene }) => {
  await scene.task("Look only");
  await scene.owner.add("watcher", { kind: "human", level: "viewer", projects: [scene.project] });
  const page = await browse({ storageState: await signIn(server, "watcher") });
  await page.goto("/");
  await expect(button(page, "Status: To do")).toBeDisabled();
  await expect(button(page, "New task")).toHaveCount(0);
});

test("the keyboard writes a task, finds it and changes it", async ({ page, scene }) => {
  await page.goto(`/projects/${scene.project}`);
  await expect(button(page, "New task")).toBeVisible();
  await page.keyboard.press("c");
  await expect(textbox(page, "Title")).toBeFocused();
  await page.keyboard.type("Зелёные кнопки");
  await page.keyboard.press("Control+Enter");
  await expect(column(page, "To do")).toContainText("Зелёные кнопки");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("зеленая");
  await expect(page.getByRole("option", { name: "Зелёные кнопки", selected: true })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(button(page, "Priority: Medium")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Зелёные кнопки" })).toBeVisible();
  await page.keyboard.press("p");
  await page.getByRole("combobox").fill("urg");
  await page.keyboard.press("Enter");
  await expect(button(page, "Priority: Urgent")).toBeFocused();

  await page.keyboard.type("gi");
  await expect(page).toHaveURL("/inbox");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
});
