import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { button, expect, settled, signIn, test, textbox } from "./fixtures";

test("a person's inbox shows the work that they were given, and why it came back", async ({
  browse,
  server,
  scene: { owner, project, task },
}) => {
  const anna = await owner.add("told-anna", { kind: "human", projects: [project] });
  const page = await browse({ storageState: await signIn(server, anna.name) });
  await page.goto("/inbox");
  await expect(page.getByText("Nothing needs you")).toBeVisible();

  const key = await task("Write the notes", { assignee: anna.name });
  await expect(page.getByRole("article", { name: `Assigned to you ${key}` })).toBeVisible();
  const { revision = "" } = await anna.call("task.submit", { run: await anna.take(key), result: "Written" });
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await owner.call("task.review", { task: key, revision, verdict: "reject", comment: "Too short" });
  await expect(page.getByRole("article", { name: `Rework ${key}` })).toContainText("Too short");
});

test("a change of a person's projects shows at once, with the team that they then see", async ({
  browse,
  server,
  tolerated,
  scene: { agent, owner, project, task },
}) => {
  tolerated.push(/404/);
  await owner.call("project.create", { key: "TOLD", name: "Another matter" });
  const stranger = await owner.add("told-stranger", { projects: ["TOLD"] });
  const boris = await owner.add("told-boris", { kind: "human", projects: [project] });
  const key = await task("Soon out of sight");
  const page = await browse({ storageState: await signIn(server, boris.name) });
  await page.goto("/team");
  await expect(page.getByRole("main").getByText(agent.name)).toBeVisible();
  await expect(page.getByText(stranger.name)).toHaveCount(0);

  await owner.call("member.update", { member: boris.name, projects: [project, "TOLD"] });
  await expect(page.getByRole("link", { name: "Another matter" })).toBeVisible();
  await expect(page.getByRole("main").getByText(stranger.name)).toBeVisible();

  await page.goto(`/chat?project=${project}`);
  await expect(page.getByText(new RegExp(`^Read in ${project} by .*owner`))).not.toContainText(stranger.name);
  // The chat opens at the first unread message, which another test may have left far up.
  await boris.call("inbox.read", { chat: (await boris.call("chat.send", { text: "I have read all this" })).seq });
  await page.goto("/chat");
  await expect(page.getByText("Everyone on the board can read this")).toBeVisible();
  await owner.call("member.update", { member: agent.name, paused: true });
  await expect(page.getByText(`owner paused ${agent.name}`)).toBeVisible();

  await page.goto(`/tasks/${key}`);
  await expect(page.getByText("Soon out of sight").first()).toBeVisible();
  await owner.call("member.update", { member: boris.name, projects: ["TOLD"] });
  await expect(page.getByText("Soon out of sight")).toHaveCount(0);
});

test("a spent budget and a failing callback show without a reload", async ({ page, scene: { agent, owner, task } }) => {
  await owner.call("member.update", { member: agent.name, daily_budget: { runs: 1 } });
  const [first, second] = [await task("First"), await task("Second", { assignee: agent.name })];
  await page.goto(`/tasks/${second}`);
  await expect(page.getByText("Second").first()).toBeVisible();
  await agent.call("task.release", { run: await agent.take(first), reason: "Later" });
  await agent.call("task.take", {});
  await expect(
    page
      .getByRole("main")
      .getByText(/budget/)
      .first(),
  ).toBeVisible();

  let status = 502;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
  const { id } = await owner.call("callback.create", { member: agent.name, url, types: ["task_created"] });
  try {
    await page.goto("/settings");
    const row = page.getByRole("listitem").filter({ hasText: url });
    await expect(row).toContainText("Active");
    await task("Third");
    await expect(row).toContainText("Retrying");
    status = 204;
    await owner.call("callback.resume", { id });
    await expect(row).toContainText("Last delivered");
  } finally {
    await owner.call("callback.delete", { id });
    receiver.close();
  }
});

test("the chat opens at the first unread message, and marks as read only what was seen", async ({
  page,
  scene: { agent, owner },
}) => {
  const unread = async () => (await owner.call("inbox.list", {})).unread;
  const read = await agent.call("chat.send", { text: "Read long ago" });
  await owner.call("inbox.read", { chat: read.seq });
  for (let n = 1; n <= 141; n++) await agent.call("chat.send", { text: `Unread ${n}.` });
  await page.goto("/chat");
  await expect(page.getByText("Unread 1.")).toBeInViewport();
  await expect(page.getByText("New messages")).toBeInViewport();
  await expect.poll(unread).toBeLessThan(141);
  expect(await unread()).toBeGreaterThan(100);

  await page.getByRole("log").hover();
  // Any of the later messages will do, since a wheel may carry one of them past.
  while ((await page.getByText(/^Unread 1[1-4]\d\.$/).count()) === 0) {
    await page.mouse.wheel(0, 500);
    await settled(page);
  }
  await button(page, "Jump to the latest").click();
  await expect(page.getByText("Unread 141.")).toBeInViewport();
  await expect.poll(unread).toBe(0);
  await textbox(page, "Message").fill("Caught up");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("log").getByText("Caught up")).toBeInViewport();
});

test("a link opens a task's thread at an old message", async ({ page, scene: { agent, task } }) => {
  const key = await task("Much discussed");
  const linked = await agent.call("chat.send", { task: key, text: "The linked one" });
  for (let n = 0; n < 105; n++) await agent.call("chat.send", { task: key, text: `Later ${n}.` });
  await page.goto(`/tasks/${key}?at=${linked.seq}`);
  await expect(page.getByText("The linked one")).toBeInViewport();
  await button(page, "Show later").click();
  await expect(page.getByText("Later 104.")).toBeVisible();
});
