import { button, expect, password, test, textbox } from "./fixtures";
import { Client } from "./server";

test("a new architect gets a command, turns green, and becomes the responder", async ({ page, server, scene }) => {
  await page.goto("/team");
  await button(page, "Add agent").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("radio", { name: "Architect" }).check();
  await dialog.getByLabel("Agent program").selectOption("claude");
  await button(dialog, "Add agent").click();
  const command = await dialog.getByRole("group", { name: "Runner command" }).innerText();
  const token =
    /^TEAMBOARD_URL=\S+ TEAMBOARD_TOKEN=(\S+) teamboard-runner --preset claude --role architect/.exec(command)?.[1] ??
    "";
  await expect(dialog).toContainText("Waiting for architect");
  expect(await new Client(server.url, "architect", token).call("member.me", {})).toMatchObject({ level: "manager" });
  await expect(dialog).toContainText("architect is connected");
  expect((await scene.owner.call("board.get", {})).responder).toBe("architect");
  expect((await scene.owner.call("project.get", { project: scene.project })).responder).toBe("architect");
});

test("the steps for an agent install and start the program that was chosen", async ({ page }) => {
  await page.goto("/team");
  await button(page, "Add agent").click();
  const dialog = page.getByRole("dialog");
  const program = dialog.getByLabel("Agent program");
  await expect(program.getByRole("option")).toContainText(["Qwen Code", "pi", "GitHub Copilot"]);
  await program.selectOption("pi");
  await button(dialog, "Add agent").click();
  await expect(dialog).toContainText("npm install -g pi-acp @earendil-works/pi-coding-agent");
  await expect(dialog).toContainText("--preset pi --role coder");
});

test("a transcript grows live, and its run is steered and stopped", async ({ page, scene: { agent, task } }) => {
  const run = await agent.take(await task("Think"));
  await page.goto(`/runs/${run}`);
  await expect(page.getByText("No steps recorded")).toBeVisible();
  await agent.call("run.append", {
    run,
    index: 0,
    entries: [
      { kind: "tool", id: "1", text: "ls" },
      { kind: "text", text: "Nearly " },
    ],
  });
  await agent.call("run.append", {
    run,
    index: 2,
    entries: [
      { kind: "text", text: "there" },
      { kind: "tool", id: "1", status: "completed", output: "go.mod" },
    ],
  });
  await expect(page.getByRole("log")).toContainText("Nearly there");
  await expect(page.getByText("go.mod")).toBeHidden();
  await button(page, "Completed ls").click();
  await expect(page.getByText("go.mod")).toBeVisible();

  await button(page, "Steer").click();
  await textbox(page, "Message").fill("Use the library");
  await button(page, "Send").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await agent.call("chat.unread", { run })).messages[0]?.data).toMatchObject({
    steer: run,
    text: "Use the library",
  });
  await button(page, "Stop").click();
  await button(page.getByRole("dialog"), "Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();

  await page.goto("/team");
  await button(page, "Pause everything").click();
  await expect(page.getByText("Everything is paused")).toBeVisible();
  await button(page, "Resume").click();
  await expect(button(page, "Pause everything")).toBeVisible();
});

test("an invited person chooses a password, signs out and signs in", async ({ page, browse, tolerated }) => {
  tolerated.push(/40[014]/);
  await page.goto("/team");
  await button(page, "Invite a person").click();
  await textbox(page, "Name").fill("newcomer");
  await button(page, "Create link").click();
  const link = await page.getByRole("group", { name: "Sign-in link" }).locator("code").innerText();

  const guest = await browse({ storageState: undefined });
  await guest.goto(link);
  await guest.getByLabel("Password").fill(password);
  await button(guest, "Continue").click();
  await button(guest, "newcomer").click();
  await guest.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(button(guest, "Sign in")).toBeVisible();
  await guest.goto(link);
  await expect(guest.getByText("This link no longer works")).toBeVisible();

  await guest.goto("/inbox");
  await textbox(guest, "Name").fill("newcomer");
  await guest.getByLabel("Password").fill("a wrong password");
  await button(guest, "Sign in").click();
  await expect(guest.getByRole("alert")).toHaveText("The name or the password is wrong.");
  await guest.getByLabel("Password").fill(password);
  await button(guest, "Sign in").click();
  await expect(guest.getByRole("heading", { name: "Inbox" })).toBeVisible();
});
