import type { Locator, Page } from "@playwright/test";
import { button, column, expect, settled, test } from "./fixtures";
import type { Client } from "./server";

/** Rests the pointer on a control, and returns a check that it is still there. */
async function restOn(control: Locator) {
  await settled(control.page());
  await control.hover();
  return stays(control);
}

async function stays(control: Locator) {
  const box = await control.boundingBox();
  return async () => {
    await settled(control.page());
    expect((await control.boundingBox())?.y).toBeCloseTo(box?.y ?? NaN, -0.5);
  };
}

async function clickInPlace(page: Page) {
  await page.mouse.down();
  await page.mouse.up();
  await settled(page);
}

const stateOf = async (owner: Client, ask: string) => (await owner.call("ask.get", { ask })).state;

async function requests(agent: Client, tasks: string[]) {
  const asks = [];
  for (const [index, text] of ["ls", "rm -rf build"].entries()) {
    asks.push(
      (await agent.call("ask.create", { run: await agent.take(tasks[index] ?? ""), kind: "permission", text })).id,
    );
  }
  return asks as [string, string];
}

test.use({ board: "steady" });

test.describe("the inbox", () => {
  // It must be empty but for these.
  test.afterEach(async ({ server: { owner } }) => {
    for (const { id } of (await owner.call("ask.list", { state: "open" })).items) {
      await owner.call("ask.answer", { ask: id, answer: "deny" });
    }
  });

  test("a request that a colleague answers keeps its place under the pointer", async ({ page, scene }) => {
    const [harmless, harmful] = await requests(scene.agent, [await scene.task("List"), await scene.task("Clean")]);
    await page.goto("/inbox");
    const card = (text: string) => page.getByRole("article").filter({ has: page.getByText(text, { exact: true }) });
    await restOn(button(card("ls"), "Allow"));
    const nextStays = await stays(button(card("rm -rf build"), "Allow"));

    await scene.owner.call("ask.answer", { ask: harmless, answer: "allow" });
    await expect(page.getByText("This no longer needs you.")).toBeVisible();
    await nextStays();
    await clickInPlace(page);
    expect(await stateOf(scene.owner, harmful)).toBe("open");

    await page.mouse.move(0, 0);
    await expect(page.getByText("This no longer needs you.")).toBeHidden();
  });

  test("a tap on a request that has only just moved up grants nothing", async ({ browse, scene }) => {
    const [harmless, harmful] = await requests(scene.agent, [await scene.task("List"), await scene.task("Clean")]);
    const page = await browse({ viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true });
    // The moment after the move is short, so the page's stopwatch stands still while the tap is on its way.
    await page.addInitScript(() => {
      const now = performance.now.bind(performance);
      let stopped: number | undefined;
      let warned = false;
      performance.now = () => stopped ?? now();
      new MutationObserver(() => {
        const warns = !!document.querySelector("main")?.textContent.includes("no longer needs you");
        if (warned && !warns) stopped = now();
        warned = warns;
      }).observe(document, { subtree: true, childList: true });
    });
    await page.goto("/inbox");
    const card = (text: string) => page.getByRole("article").filter({ has: page.getByText(text, { exact: true }) });
    await expect(button(card("ls"), "Allow")).toBeEnabled();
    const { x = 0, y = 0 } = (await button(card("ls"), "Allow").boundingBox()) ?? {};
    await scene.owner.call("ask.answer", { ask: harmless, answer: "allow" });
    await expect.poll(async () => (await button(card("rm -rf build"), "Allow").boundingBox())?.y).toBe(y);
    await page.touchscreen.tap(x + 10, y + 10);
    await expect(page.getByRole("alert")).toContainText("The page changed just before your click");
    expect(await stateOf(scene.owner, harmful)).toBe("open");
  });
});

test("a card keeps its place while those above it leave, arrive and grow", async ({ page, scene }) => {
  const [leaving, growing] = [await scene.task("Leaving"), await scene.task("Growing")];
  await scene.task("Aimed at");
  await page.goto(`/projects/${scene.project}`);
  const cardStays = await restOn(page.getByRole("link", { name: "Aimed at" }));
  await scene.agent.take(leaving);
  await scene.task("Urgent", { priority: 0 });
  await scene.owner.call("task.update", { task: growing, labels: ["a label"] });
  await expect(column(page, "In progress")).toContainText("Leaving");
  await expect(column(page, "To do")).toContainText("a label");
  await cardStays();

  await page.mouse.move(0, 0);
  await expect(column(page, "To do").getByRole("link")).toContainText(["Urgent", "Growing", "Aimed at"]);
  await expect(column(page, "To do")).not.toContainText("Leaving");
});

test("a filter acts at once, though the pointer rests on the board", async ({ page, scene }) => {
  for (const title of ["Apple", "Pear"]) await scene.task(title);
  await page.goto(`/projects/${scene.project}`);
  await restOn(page.getByRole("link", { name: "Apple" }));
  await page.getByRole("searchbox", { name: "Filter" }).fill("pear");
  await expect(column(page, "To do")).not.toContainText("Apple", { timeout: 15_000 });
});

test("the chat holds still under a pointer that rests on Reply", async ({ page, scene }) => {
  const say = (text: string) => scene.owner.call("chat.send", { project: scene.project, text });
  await say("The first");
  await page.goto(`/chat?project=${scene.project}`);
  for (const [aimed, count] of [
    ["The first", 20],
    ["The last", 3],
  ] as const) {
    const reply = button(page.getByRole("article").filter({ hasText: aimed }), "Reply");
    const replyStays = await restOn(reply);
    for (let n = 0; n < count; n++) await say(`After ${aimed.slice(4)} ${n}`);
    await expect(page.getByText(`After ${aimed.slice(4)} 2`, { exact: true })).toBeAttached();
    await replyStays();
    await page.mouse.move(0, 0);
    await say("The last");
    await page.reload();
  }
});

test("a task's page holds still under the pointer, and a button that another has changed takes no click", async ({
  page,
  scene,
}) => {
  const task = await scene.task("Steady");
  await page.goto(`/tasks/${task}`);
  await page.getByRole("textbox").fill("A thought");
  const sendStays = await restOn(button(page, "Send"));
  await scene.agent.call("ask.create", { run: await scene.agent.take(task), text: "Which colour?" });
  await expect(page.getByRole("region", { name: "Waits for an answer" })).toBeAttached();
  await sendStays();

  await page.goto(`/projects/${scene.project}/settings`);
  await restOn(button(page, "Pause"));
  await scene.owner.call("project.update", { project: scene.project, paused: true });
  await expect(button(page, "Resume")).toBeVisible();
  await clickInPlace(page);
  await expect(page.getByRole("alert")).toContainText("The page changed just before your click");
  expect((await scene.owner.call("project.get", { project: scene.project })).paused).toBe(true);
});
