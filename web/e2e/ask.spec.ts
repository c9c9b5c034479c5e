// One cause opens one Ask, which lists its tasks.
import { button, expect, taskStatus, test, textbox } from "./fixtures";
import { inspect } from "./inspect";

test.use({ board: "ask" });

test("tasks that nobody can take share one question, which cancels them all", async ({
  page,
  scene: { owner, project, task },
}) => {
  const port = (n: number) => task(`Port part ${n}`, { capabilities: ["cobol"] });
  const first = await port(1);
  const other = await task("Unrelated");
  await page.goto("/inbox");
  await expect(page.getByRole("article", { name: `Stuck ${first}` })).toContainText("No member can take the task");
  await expect(button(page, "Cancel task")).toBeVisible();

  const keys = [first];
  for (let n = 2; n <= 7; n++) keys.push(await port(n));
  const item = page.getByRole("article", { name: `Stuck 7 tasks in ${project}` });
  await expect(item).toContainText("7 tasks need what no member offers: cobol.");
  await expect(item.getByRole("link")).toHaveText([...keys.slice(0, 5), "Show all 7 tasks"]);
  await expect(page).toHaveTitle(/^\(1\) Inbox/);
  await inspect(page, "ask-inbox");

  await item.getByRole("link", { name: "Show all 7 tasks" }).click();
  const rows = page.getByRole("list", { name: "Tasks" }).getByRole("listitem");
  await expect(rows).toHaveCount(7);
  await owner.call("task.update", { task: first, capabilities: [] });
  await expect(rows).toHaveCount(6);
  await inspect(page, "ask-list");
  await button(page, "Tasks of one question").click();
  await expect(rows).toHaveCount(8);

  await page.goto(`/chat?project=${project}`);
  await expect(page.getByText("Team Board asks:")).toHaveCount(1);

  await page.goto(`/tasks/${keys[6]}`);
  const question = page.getByRole("region", { name: "Waits for an answer" });
  await expect(question).toContainText("6 tasks need");
  await inspect(page, "ask-task");
  const comment = textbox(question, "A comment, which leaves this open");
  await comment.fill("We shall see");
  await button(question, "Send").click();
  await expect(page.getByText("Your words are in the chat, but the work is still stuck.")).toBeVisible();
  await comment.fill("cancel");
  await button(question, "Send").click();
  await button(page.getByRole("dialog", { name: "Cancel 6 tasks?" }), "Cancel").click();
  await button(question, "Cancel 6 tasks").click();
  await expect(page.getByRole("dialog", { name: "Cancel 6 tasks?" })).toBeVisible();
  await port(8);
  await button(page.getByRole("dialog", { name: "Cancel 7 tasks?" }), "Cancel tasks").click();
  // An open dialog hides the question too, so only the status shows that the answer has arrived.
  await expect(taskStatus(page, "Cancelled")).toBeVisible();
  await expect(question).toBeHidden();
  const { items } = await owner.call("task.list", { project, status: ["todo"] });
  expect(items.map((task) => task.key)).toEqual([first, other]);
});

test("a Russian reader learns which cancelled task stopped the others", async ({
  browse,
  scene: { owner, project, task },
}) => {
  const epic = await task("Старый план");
  const step = await task("Шаг", { parent: epic });
  for (let n = 1; n <= 22; n++) await task(`Продолжение ${n}`, { depends_on: [step] });
  await owner.call("task.move", { task: epic, status: "cancelled" });
  const page = await browse({ locale: "ru-RU", viewport: { width: 390, height: 844 }, colorScheme: "dark" });
  const words = `Задача ${epic} отменена, а от неё или её подзадач зависят 22 задачи.`;

  await page.goto(`/chat?project=${project}`);
  await expect(page.getByText(words)).toBeVisible();
  await expect(page.getByRole("link", { name: "Показать все 22 задачи" })).toBeVisible();
  await inspect(page, "ask-chat-ru");

  await page.goto("/inbox");
  const item = page.getByRole("article", { name: `22 задачи в ${project}` });
  await expect(item).toContainText(words);
  await expect(item).toContainText("и ещё 17");
  await expect(button(item, "Отменить 22 задачи")).toBeVisible();
  await inspect(page, "ask-inbox-ru");
  await button(item, "Продолжить без неё").click();
  await expect(item).toBeHidden();
  expect((await owner.call("task.count", { project, ready: true })).counts.todo).toBe(22);
});

test("a subtask stops showing a wait that it inherited", async ({ page, scene: { owner, task } }) => {
  const [first, second] = [await task("First"), await task("Second")];
  const child = await task("Child", { parent: await task("Parent", { depends_on: [first, second] }) });
  await page.goto(`/tasks/${child}`);
  await expect(page.getByText(`Waits for ${first}`)).toBeVisible();
  await owner.call("task.move", { task: first, status: "done" });
  await expect(page.getByText(`Waits for ${first}`)).toBeHidden();
  await expect(page.getByText(`Waits for ${second}`)).toBeVisible();
});

test("a pause and a blocker in the backlog are in the inbox until they end", async ({
  browse,
  scene: { owner, project, task },
}) => {
  const parked = await task("Основа", { status: "backlog" });
  await task("Надстройка", { depends_on: [parked] });
  await task("Готова к работе");
  const page = await browse({ locale: "ru-RU" });
  await page.goto("/inbox");
  await owner.call("project.update", { project, paused: true });
  const pause = page.getByRole("article").filter({ hasText: `Работа стоит, пока ${project} на паузе.` });
  await expect(pause).toBeVisible();
  await inspect(page, "inbox-holds-ru");
  await pause.getByRole("button").click();
  await expect(pause).toBeHidden();
  await expect(page.getByRole("link", { name: `Открыть ${parked}` })).toBeVisible();
  await owner.call("task.move", { task: parked, status: "todo" });
  await expect(page.getByText(`Она ждёт задачу ${parked}`)).toBeHidden();
});

test("an edit changes a quotation and a mention that are on the screen", async ({
  page,
  scene: { agent, project },
}) => {
  const { seq } = await agent.call("chat.send", { project, text: "@owner I will drop PROD" });
  await agent.call("chat.send", { reply_to: seq, text: "In an hour" });
  await page.goto(`/chat?project=${project}`);
  await button(page, "Reply").first().click();
  await expect(page.getByText("drop PROD")).toHaveCount(3);
  await agent.call("chat.edit", { seq, text: "@owner I will drop STAGING" });
  await expect(page.getByText("drop STAGING")).toHaveCount(3);
  await page.goto("/inbox");
  await expect(page.getByText("drop STAGING")).toBeVisible();
  await agent.call("chat.edit", { seq, text: "I will drop STAGING" });
  await expect(page.getByText("drop STAGING")).toBeHidden();
});

test("the chat shows an answer's current words, and an option as its button reads", async ({
  browse,
  scene: { agent, owner, project, task },
}) => {
  const page = await browse({ locale: "ru-RU" });
  await page.goto(`/chat?project=${project}`);
  const dropped = await task("Отменённая");
  await task("Зависимая", { depends_on: [dropped] });
  await owner.call("task.move", { task: dropped, status: "cancelled" });
  const { id } = await agent.call("ask.create", { run: await agent.take(await task("Чистка")), text: "Какую базу?" });
  const { seq = 0 } = await owner.call("ask.answer", { ask: id, answer: "PROD" });
  await expect(page.getByText(/: PROD/)).toBeVisible();
  await owner.call("chat.edit", { seq, text: "STAGING" });
  await expect(page.getByText(/: STAGING/)).toBeVisible();
  await expect(page.getByText(/: PROD/)).toBeHidden();
  const stuck = (await owner.call("ask.list", { state: "open" })).items.find((ask) => ask.project === project);
  await owner.call("ask.answer", { ask: stuck?.id ?? "", answer: "continue" });
  await expect(page.getByText(": Продолжить без неё")).toBeVisible();
  await inspect(page, "chat-answers-ru");
});

test("cancelling one task from its question first says what depends on it", async ({
  page,
  scene: { owner, task },
}) => {
  const stuck = await task("Needs a rare skill", { capabilities: ["cobol"] });
  await task("Comes after it", { depends_on: [stuck] });
  await page.goto(`/tasks/${stuck}`);
  await page
    .getByRole("button", { name: /^Cancel/ })
    .first()
    .click();
  await expect(page.getByRole("dialog")).toContainText("Comes after it");
  expect((await owner.call("task.get", { task: stuck })).status).toBe("todo");
  await button(page.getByRole("dialog"), "Cancel tasks").click();
  await expect.poll(async () => (await owner.call("task.get", { task: stuck })).status).toBe("cancelled");
});

const sketch = (name: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(name) });

test("an answer takes files, which outlast a reload", async ({ page, scene: { agent, owner, task } }) => {
  const key = await task("Logo");
  const { id } = await agent.call("ask.create", { run: await agent.take(key), text: "Which logo?" });
  await page.goto(`/tasks/${key}`);
  const question = page.getByRole("region", { name: "Waits for an answer" });
  await expect(button(question, "Answer")).toBeDisabled();
  const chooser = page.waitForEvent("filechooser");
  await button(question, "Attach files").click();
  await (await chooser).setFiles([sketch("round.txt"), sketch("square.txt")]);
  await button(question, "Remove square.txt").click();
  await page.reload();
  await expect(question.getByRole("link", { name: "round.txt" })).toBeVisible();
  await textbox(question, "Your answer").fill("This one");
  await inspect(page, "ask-files");
  await button(question, "Answer").click();
  await expect(question).toBeHidden();
  await expect(page.getByRole("article", { name: "owner" })).toContainText("round.txt");
  await expect(page.getByRole("region", { name: /^Unsent/ })).toHaveCount(0);
  expect((await owner.call("ask.get", { ask: id })).answer).toBe("This one\n\n📎 round.txt");
});

test("a file alone answers in Russian, and one that comes too late is kept", async ({
  browse,
  scene: { agent, owner, task },
}) => {
  const page = await browse({ locale: "ru-RU", viewport: { width: 390, height: 844 } });
  async function attach(name: string) {
    const key = await task("Логотип");
    const { id } = await agent.call("ask.create", { run: await agent.take(key), text: "Какой логотип?" });
    await page.goto(`/tasks/${key}`);
    const chooser = page.waitForEvent("filechooser");
    await button(page, "Прикрепить файлы").first().click();
    await (await chooser).setFiles(sketch(name));
    await expect(page.getByRole("link", { name })).toBeVisible();
    return id;
  }
  const first = await attach("круглый.txt");
  await inspect(page, "ask-files-ru");
  await button(page, "Ответить").first().click();
  await expect.poll(async () => (await owner.call("ask.get", { ask: first })).answer).toBe("📎 круглый.txt");

  await owner.call("ask.answer", { ask: await attach("поздний.txt"), answer: "Любой" });
  const unsent = page.getByRole("region", { name: "Неотправленные файлы" });
  await expect(unsent).toContainText("поздний.txt");
  await expect(textbox(page, "Ваш ответ")).toBeHidden();
  await unsent.scrollIntoViewIfNeeded();
  await inspect(page, "ask-files-unsent-ru");
  await unsent.getByRole("button").last().click();
  await expect(unsent).toBeHidden();
  await expect(page.getByRole("article", { name: "owner" })).toContainText("поздний.txt");
});
