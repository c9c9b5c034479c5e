import { button, column, expect, taskStatus, test, textbox } from "./fixtures";

test("a mention completes, says who wakes, and is answered", async ({ page, scene: { agent, project } }) => {
  await page.goto(`/chat?project=${project}`);
  await textbox(page, "Message").pressSequentially("@age");
  await page.getByRole("option", { name: agent.name }).click();
  await expect(page.getByText(`Wakes ${agent.name}`)).toBeVisible();
  await page.keyboard.type("are you there?");
  await page.keyboard.press("Enter");

  const { run, messages } = await agent.call("chat.take", { wait_seconds: 30 });
  expect(messages[0]?.data.text).toBe(`@${agent.name} are you there?`);
  await agent.call("chat.send", { run: run?.id, reply_to: messages[0]?.seq, text: "Here" });
  await expect(page.getByRole("article", { name: agent.name })).toContainText(/are you there\?.*Here/);
});

test("the composer names those whom the server then wakes", async ({
  page,
  scene: { agent, owner, project, task },
}) => {
  const holder = await owner.add(`holder-${project.toLowerCase()}`, { projects: [project] });
  const key = await task("Style it");
  await holder.take(key);
  await agent.call("chat.send", { task: key, text: "Which package?" });
  await page.goto(`/chat?project=${project}`);
  await textbox(page, "Message").fill(`@${agent.name}/ui`);
  await expect(page.getByText("Wakes no agent.")).toBeVisible();

  // A reply stays in its thread, whose holder hears it too.
  await button(page.getByRole("article", { name: agent.name }), "Reply").click();
  await expect(page.getByText(new RegExp(`^Wakes ${agent.name}.*, ${holder.name}`))).toBeVisible();
  await button(page, "Send").click();
  await expect(page.getByRole("article", { name: "owner" })).toContainText(`@${agent.name}/ui`);
  await expect(page.locator(".mention")).toHaveCount(0);
  const { items } = await owner.call("event.list", { task: key, types: ["message"] });
  expect(items[0]?.data.wakes).toEqual([agent.name, holder.name]);
});

test("a link finds its message beyond a page that was cut short", async ({ page, scene: { agent, project } }) => {
  const linked = await agent.call("chat.send", { project, text: "The linked one" });
  for (let n = 0; n < 29; n++) await agent.call("chat.send", { project, text: `Later ${n}.\n\nAnd more.` });
  // The server cuts a page at a size in bytes. A small limit makes it answer in the same way.
  await page.route("**/event.list", (route) =>
    route.continue({ postData: { ...(route.request().postDataJSON() as object), limit: 15 } }),
  );
  await page.goto(`/chat?project=${project}&at=${linked.seq}`);
  await expect(page.getByText("The linked one")).toBeInViewport();
});

test("history is endless and bounded, and unread messages are marked", async ({ page, scene: { agent, project } }) => {
  for (let n = 0; n < 220; n++) await agent.call("chat.send", { project, text: `Line ${n}.` });
  await page.goto(`/chat?project=${project}&show=messages`);
  await expect(page.getByText("Line 219.")).toBeInViewport();
  await agent.call("chat.send", { project, text: "The latest" });
  await expect(page.getByText("The latest", { exact: true })).toBeInViewport();
  await page.getByRole("log").hover();
  await expect(async () => {
    await page.mouse.wheel(0, -4000);
    await expect(page.getByText("Line 0.")).toBeInViewport({ timeout: 400 });
  }).toPass();
  expect(await page.getByRole("article").count()).toBeLessThan(50);
  await expect(page.getByText("New messages")).toBeVisible();

  await page.getByRole("link", { name: "Chat 99+" }).click();
  await button(page, "Jump to the latest").click();
  await expect(page.getByRole("link", { name: "Chat", exact: true })).toBeVisible();

  const [hit] = (await agent.call("board.search", { q: "Line 120" })).items;
  await page.goto(`/chat?at=${hit?.seq}`);
  await expect(page.getByText("Line 120.")).toBeInViewport();
});

test("hostile Markdown and names stay text", async ({ page, scene: { agent, project, task } }) => {
  const markup = `<img src=x onerror="document.title='broken'">`;
  const text = `${markup}\n\n<script>document.title='broken'</script>\n\n[press](javascript:alert(1)) ![spy](http://127.0.0.1:9/spy.png)`;
  const key = await task(markup, { description: text, labels: ["<b>bold</b>"] });
  await agent.call("chat.send", { task: key, text });
  await page.goto(`/tasks/${key}`);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: `${markup} отчёт #1?.html`, mimeType: "text/html", buffer: Buffer.from(text) });
  await button(page, "Send").click();

  await expect(page.getByRole("article", { name: "owner" })).toContainText(`${markup} отчёт #1?.html`);
  await expect(page.getByRole("heading", { name: markup })).toBeVisible();
  await expect(page.getByRole("article", { name: agent.name })).toContainText("<script>");
  await expect(page.locator("main :is(img, script, b, [href^=javascript])")).toHaveCount(0);
  await page.goto(`/projects/${project}`);
  await expect(column(page, "To do")).toContainText(markup);
});

test("a restart of the server shows a banner, keeps the draft and catches up", async ({
  page,
  server,
  scene,
  tolerated,
}) => {
  tolerated.push(/WebSocket|net::ERR|503/);
  const task = await scene.task("Steady");
  await page.goto(`/tasks/${task}`);
  await textbox(page, "Message").fill("Half a thought");
  await server.stop();
  await expect(page.getByText("Connection lost")).toBeVisible();

  // Kept away until there is something to have missed.
  await page.context().setOffline(true);
  await server.start();
  await scene.agent.call("chat.send", { task, text: "While you were away" });
  await scene.agent.take(task);
  await page.context().setOffline(false);
  await expect(page.getByText("While you were away")).toBeVisible();
  await expect(taskStatus(page, "In progress")).toBeVisible();
  await expect(page.getByText("Connection lost")).toBeHidden();
  await page.reload();
  await expect(textbox(page, "Message")).toHaveValue("Half a thought");
});

test("an agent is spoken to from its page", async ({ page, scene: { agent } }) => {
  await page.goto(`/team/${agent.name}`);
  const talk = column(page, `Talk to ${agent.name}`);
  await textbox(talk, "Message").fill("What are you good at?");
  await expect(talk).toContainText(`Wakes ${agent.name}`);
  await page.keyboard.press("Enter");

  const { run, messages } = await agent.call("chat.take", { wait_seconds: 30 });
  await agent.call("chat.send", { run: run?.id, reply_to: messages[0]?.seq, text: "Go and SQL" });
  await expect(talk.getByRole("article")).toHaveText([/What are you good at\?/, /Go and SQL/]);
});
