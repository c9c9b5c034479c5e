// What the server says reaches a Russian reader in Russian: refusals, reasons, findings and questions.
import type { Locator, Page } from "@playwright/test";
import { button, expect, password, pick, signIn, test, textbox } from "./fixtures";

const russian = { locale: "ru-RU" };

/** Names and commands may be Latin, but no three Latin words follow one another. */
async function speaksRussian(place: Locator, words: string | RegExp) {
  await expect(place).toContainText(words);
  expect(await place.innerText()).not.toMatch(/[a-z]+[,.:;]? [a-z]+[,.:;]? [a-z]+/i);
}

/** Fills in the open dialog and sends it. */
async function refused(page: Page, entries: Record<string, string>, words: string | RegExp) {
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(entries)) await dialog.getByLabel(label, { exact: true }).fill(text);
  await dialog.locator("button[type=submit]").click();
  await speaksRussian(dialog.getByRole("alert"), words);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/ru-${Date.now()}.png` });
}

test.beforeEach(({ tolerated }) => tolerated.push(/status of 4\d\d/));

test("forms are refused in Russian", async ({ browse, scene: { project, agent }, server }) => {
  const page = await browse(russian);
  await page.goto("/team");
  await button(page, "Новый проект").click();
  await refused(page, { Название: "Дубль", Ключ: project }, `Проект ${project} уже есть. Выберите другой ключ.`);
  await refused(page, { Ключ: "RU", "Git-репозиторий": "репозиторий" }, "Адрес: укажите адрес вида");
  await refused(page, { "Git-репозиторий": `${server.folder}/absent` }, "по этому адресу нет репозитория");

  await page.goto("/team");
  await button(page, "Пригласить человека").click();
  await refused(page, { Имя: agent.name }, `Участник ${agent.name} уже есть.`);

  await page.goto("/workflows");
  await button(page, "Новый шаблон").click();
  await refused(page, { Название: "ru", YAML: "steps: [" }, "Шаблон: строка 1. Здесь ошибка в записи YAML.");
  await refused(page, { YAML: "steps:\n  - id: a\n    colour: red" }, "Поля «colour» здесь быть не может.");
  await refused(page, { YAML: "steps:\n  - id: a\n    needs: [b]" }, /Шагу нужен заголовок.*идентификатором «b» нет/);

  await page.goto(`/projects/${project}/files`);
  await button(page, "Новый документ").first().click();
  await refused(page, { Путь: "../план.md" }, "Путь: напишите путь вида");

  await page.goto("/settings");
  await button(page, "Новый вебхук").click();
  await refused(page, { URL: "ftp://127.0.0.1/hook" }, "Адрес: укажите адрес, который начинается с https://");

  await page.goto("/settings");
  await button(page, "Сменить пароль").click();
  await refused(page, { "Текущий пароль": "не тот пароль", "Новый пароль": password }, "Текущий пароль: пароль не");
});

test("changes to tasks are refused in Russian", async ({ browse, scene: { project, task } }) => {
  const page = await browse(russian);
  const first = await task("Первая");
  const second = await task("Вторая", { depends_on: [first] });
  await page.goto(`/tasks/${first}`);
  await pick(page, "Зависит от", "Вторая");
  await speaksRussian(page.getByRole("alert"), new RegExp(`Получается цикл.*${second}`));

  await page.goto(`/tasks/${project}-99`);
  await speaksRussian(page.getByRole("main"), /нет|не найден/i);

  await page.goto(`/projects/${project}/settings`);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "tasks.csv", mimeType: "text/csv", buffer: Buffer.from("\0\u0001\u0002") });
  await speaksRussian(page.getByRole("dialog"), "Это не текстовый файл.");
});

test("what has changed behind an open dialog is refused in Russian", async ({ browse, scene, server }) => {
  const { project, owner } = scene;
  const member = `person-${project.toLowerCase()}`;
  await owner.call("member.create", { name: member, kind: "human", level: "manager", projects: [project] });
  const page = await browse({ ...russian, storageState: await signIn(server, member) });
  // With no events, the page goes on offering what the server will refuse.
  await page.routeWebSocket(/\/ws$/, () => undefined);

  await page.goto(`/projects/${project}/files`);
  await button(page, "Новый документ").first().click();
  await owner.call("member.update", { member, level: "viewer" });
  await refused(page, { Путь: "план.md" }, "Наблюдатель не может сохранить документ.");

  await owner.call("member.update", { member, level: "manager" });
  await owner.call("project.update", { project, archived: true });
  await refused(page, {}, /в архиве/);

  const stranger = await browse({ ...russian, storageState: undefined });
  await stranger.goto("/");
  await textbox(stranger, "Имя").fill(member);
  await stranger.getByLabel("Пароль").fill("не тот пароль");
  await button(stranger, "Войти").click();
  await speaksRussian(stranger.getByRole("alert"), /парол/);
});

test("reasons, questions and notices are in Russian", async ({ browse, scene: { project, owner, agent, task } }) => {
  const page = await browse(russian);
  const cancelled = await task("Отменённая");
  await task("Зависимая", { depends_on: [cancelled] });
  const stopped = await agent.take(cancelled);
  await owner.call("task.move", { task: cancelled, status: "cancelled" });
  await page.goto(`/runs/${stopped}`);
  await speaksRussian(page.getByRole("main"), "задача отменена");

  const run = await agent.take(await task("Долгая"));
  await agent.call("run.end", {
    run,
    end_reason: "failed",
    reason: "the agent stalled: it was silent for 5s",
    reason_key: "runner.stalled",
    reason_args: { time: "5s" },
  });
  await page.goto(`/runs/${run}`);
  await speaksRussian(page.getByRole("main"), "агент завис: он молчал 5s");

  for (const title of ["Первая", "Вторая"]) await task(title, { capabilities: ["cobol"] });
  await owner.call("member.update", { member: agent.name, daily_budget: { runs: 0 } });
  await page.goto("/inbox");
  await expect(page.getByRole("main")).toContainText(`Задача зависит от отменённой задачи ${cancelled}.`);
  const shared = page.getByRole("article", { name: `2 задачи в ${project}` });
  await speaksRussian(shared, "2 задачам нужно то, чего нет ни у кого: cobol.");
  await page.goto(`/chat?project=${project}`);
  await speaksRussian(page.getByRole("log"), "агент завис: он молчал 5s");
  await page.goto(`/report?project=${project}`);
  await expect(page.getByRole("main")).toContainText("агент завис");
});
