import type { Page } from "@playwright/test";
import { button, expect, pick, signIn, test, textbox } from "./fixtures";
import { inspect } from "./inspect";
import { holdReply } from "./network";

const dialog = (page: Page) => page.getByRole("dialog");
const choose = async (page: Page, menu: string, item: string) => {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item, exact: true }).click();
};

test("a deleted message leaves every open screen, with its quotations", async ({ page, browse, server, scene }) => {
  const { owner, agent, project, task } = scene;
  const anna = await owner.add(`anna-${project.toLowerCase()}`, { kind: "human", projects: [project] });
  const key = await task("Deploy");
  const run = await agent.take(key);
  const { seq } = await anna.call("chat.send", { task: key, text: "The password is hunter2" });
  await agent.call("run.append", {
    run,
    index: 0,
    entries: [{ kind: "text", text: "She said: The password is hunter2" }],
  });
  await owner.call("chat.send", { reply_to: seq, text: "Take that back" });
  await agent.call("chat.send", { reply_to: seq, text: "Noted: hunter2" });
  const [hers, transcript] = [await browse({ storageState: await signIn(server, anna.name) }), await browse()];
  await Promise.all([
    page.goto(`/tasks/${key}`),
    hers.goto(`/chat?project=${project}`),
    transcript.goto(`/runs/${run}`),
  ]);
  for (const screen of [page, hers, transcript]) await expect(screen.getByText("hunter2").first()).toBeVisible();

  await expect(button(hers.getByRole("article", { name: "owner" }), "Delete message")).toHaveCount(0);
  await button(hers.getByRole("article", { name: anna.name }), "Delete message").click();
  await expect(dialog(hers).getByRole("checkbox", { name: agent.name })).toBeChecked();
  await expect(dialog(hers).getByRole("checkbox", { name: /^owner/ })).toBeDisabled();
  await inspect(hers, "erase-message");
  const release = await holdReply(hers, "chat.delete");
  await button(dialog(hers), "Delete").click();
  for (const screen of [page, transcript]) await expect(screen.getByText("hunter2")).toHaveCount(0);
  await expect(dialog(hers).getByText("The replies could not be looked up.")).toHaveCount(0);
  release();
  await expect(hers.getByText("hunter2")).toHaveCount(0);
  await expect(page.getByRole("article", { name: "owner" })).toContainText(/Deleted message.*Take that back/);
  await expect(page.getByText(`${anna.name} deleted a message`)).toHaveCount(2);
  await inspect(page, "erase-message-after");
});

test("an answer, a file and a task's earlier texts are erased", async ({ page, scene }) => {
  const { owner, agent, project, task } = scene;
  const file = await owner.call("file.write", { project, path: "keys.txt", text: "12345" });
  const key = await task("Use the old key", { attachments: [file.id] });
  await owner.call("task.update", { task: key, title: "Deploy" });
  const ask = await agent.call("ask.create", { run: await agent.take(key), text: "Which key?" });
  await owner.call("ask.answer", { ask: ask.id, answer: "hunter2" });
  await page.goto(`/tasks/${key}`);
  await expect(page.getByText("Use the old key").first()).toBeVisible();
  await button(page, "Delete answer").click();
  await button(dialog(page), "Delete").click();
  await expect(page.getByText("owner answered: […]")).toBeVisible();
  await choose(page, "More", "Erase earlier texts");
  await button(dialog(page), "Erase").click();
  await expect(page.getByText("Use the old key")).toHaveCount(0);
  await expect(button(page, "Erase keys.txt for good")).toBeVisible();
  await inspect(page, "erase-task");

  await page.goto(`/projects/${project}/files`);
  await choose(page, "Actions for keys.txt", "Erase for good");
  await button(dialog(page), "Erase").click();
  await expect(page.getByText(/^Erased\. Space freed: 5/)).toBeVisible();
  await expect(page.getByText("keys.txt")).toHaveCount(0);
});

test("a project is archived, restored and deleted, in Russian", async ({ browse, tolerated, scene }) => {
  tolerated.push(/404/); // Screens that are open on it read it once more.
  const { owner, project, task } = scene;
  const { name } = await owner.call("project.get", { project });
  const key = await task("Made by accident");
  const [page, watching] = [await browse({ locale: "ru-RU" }), await browse()];
  await watching.goto(`/tasks/${key}`);
  await page.goto(`/projects/${project}/settings`);
  const listed = page.getByRole("navigation").first().getByRole("link", { name });
  const archive = async () => {
    await button(page, "Отправить в архив").click();
    await button(dialog(page), "В архив").click();
    await expect(listed).toHaveCount(0);
  };
  await archive();
  await expect(watching.getByText("Archived", { exact: true })).toBeVisible();
  await expect(textbox(watching, "Message")).toHaveCount(0);
  await inspect(page, "erase-archived-ru");
  await button(page, "Восстановить проект").click();
  await expect(listed).toBeVisible();

  await archive();
  await page.goto("/settings");
  await button(page.getByRole("listitem", { name }), "Удалить проект").click();
  await expect(button(dialog(page), "Удалить проект")).toBeDisabled();
  await textbox(page, `Для подтверждения введите ${project}`).fill(project);
  await inspect(page, "erase-project-ru");
  await button(dialog(page), "Удалить проект").click();
  await expect(page.getByRole("listitem", { name })).toHaveCount(0);
  await expect(watching.getByText("Made by accident")).toHaveCount(0);
});

test("a disabled member leaves the lists, and can then be deleted", async ({ page, scene }) => {
  const { owner, agent, project, task } = scene;
  await owner.call("project.update", { project, responder: agent.name });
  await page.goto(`/tasks/${await task("Assign me")}`);
  await owner.call("member.update", { member: agent.name, disabled: true });
  await page.getByRole("button", { name: /^Assignee/ }).click();
  await expect(page.getByRole("option", { name: "owner" })).toBeVisible();
  await expect(page.getByRole("option", { name: agent.name })).toHaveCount(0);
  await page.goto(`/projects/${project}/settings`);
  await expect(page.getByRole("combobox", { name: "Responder" })).toHaveValue("");

  await page.goto("/team");
  const row = page.getByRole("listitem", { name: agent.name, exact: true });
  await expect(page.getByText(/^Disabled members/)).toBeVisible();
  await expect(row).toBeHidden();
  await page.getByText(/^Disabled members/).click();
  await inspect(page, "erase-disabled");
  await choose(page, `Actions for ${agent.name}`, "Delete member");
  await button(dialog(page), "Delete member").click();
  await expect(row).toHaveCount(0);
});

test("cancelling names the tasks that depend on one task, or on a selection", async ({ page, scene }) => {
  const { project, task } = scene;
  const [schema, data] = [await task("Schema"), await task("Data")];
  await task("Reports", { depends_on: [schema] });
  await task("Charts", { depends_on: [data] });
  const dependents = page.getByRole("region", { name: "Dependent tasks" });
  await page.goto(`/tasks/${schema}`);
  await pick(page, "Status", "Cancelled");
  await expect(dependents).toContainText(/1 task depends on this work.*Reports$/);

  await page.goto(`/projects/${project}?view=list`);
  for (const key of [schema, data]) await page.getByRole("checkbox", { name: key }).check();
  await pick(page.getByRole("group", { name: "Selected tasks" }), "Status", "Cancelled");
  await expect(dependents).toContainText(/2 tasks depend on this work.*Reports.*Charts$/);
  await inspect(page, "erase-cancel");
});
