import { button, expect, settled, test, textbox } from "./fixtures";

test.use({ board: "inbox" });

test("each thing that needs the owner is answered in place", async ({
  page,
  scene: { agent, owner, project, task },
}) => {
  await page.goto("/inbox");
  const question = await agent.call("ask.create", {
    run: await agent.take(await task("Paint")),
    text: "Which colour?",
    options: ["Blue", "Green"],
  });
  const permission = await agent.call("ask.create", {
    run: await agent.take(await task("Clean")),
    kind: "permission",
    text: "```sh\nrm -r *build*\n```",
  });
  const gated = await task("Big plan", { gated: true });
  const run = await agent.take(gated);
  await agent.call("task.plan", { run, project, parent: gated, tasks: [{ ref: "a", title: "First step" }] });
  await agent.call("task.submit", { run, result: "One step will do" });
  await agent.call("chat.send", { project, text: "@owner have a look" });
  await expect(page).toHaveTitle(/^\(4\) Inbox/);
  await expect(page.getByRole("link", { name: "Inbox 4" })).toBeVisible();

  await button(page, "Green").click();
  await expect(page.getByText("rm -r *build*", { exact: true })).toBeVisible();
  await button(page, "Deny").click();
  const plan = page.getByRole("article", { name: `Plan ${gated}` });
  await expect(plan).toContainText("First step");
  await button(plan, "Approve").click();
  await button(page, "Reply").click();
  await textbox(page, "Message").fill("Looking");
  await button(page, "Send").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();

  expect((await owner.call("ask.get", { ask: question.id })).answer).toBe("Green");
  expect((await owner.call("ask.get", { ask: permission.id })).answer).toBe("deny");
  expect((await owner.call("task.get", { task: gated })).children[0]?.status).toBe("todo");
});

test("a Russian browser reads the tracker's own question in Russian", async ({ browse, scene }) => {
  await scene.task("Port it", { capabilities: ["cobol"] });
  const page = await browse({ locale: "ru-RU" });
  await page.goto("/inbox");
  await expect(page.getByText("Задачу некому взять. Для неё нужно: cobol.")).toBeVisible();
  await button(page, "Отменить задачу").click();
  await expect(page.getByText("От вас ничего не требуется")).toBeVisible();
});

test("a page in the background shows a desktop notification", async ({ page, scene: { agent, task } }) => {
  // A headless browser has no desktop, so the notification's title is written into the page.
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    const show = function (title: string) {
      document.body.dataset.notified = title;
    };
    Object.assign(window, { Notification: Object.assign(show, { requestPermission: () => "granted" }) });
  });
  await page.goto("/inbox");
  await button(page, "Desktop notifications").click();
  await settled(page);
  const key = await task("Ring");
  await agent.call("ask.create", { run: await agent.take(key), text: "Now?" });
  await expect(page.locator("body")).toHaveAttribute("data-notified", `Question · ${key}`);
  await textbox(page, "Your answer").fill("Yes");
  await button(page, "Answer").click();
  await expect(page.getByText("Now?")).toBeHidden();
});
