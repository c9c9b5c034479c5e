import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { button, expect, test, textbox } from "./fixtures";

test("settings make and revoke a token, and switch theme and language", async ({ page, scene }) => {
  await page.goto("/settings");
  await button(page, "New token").click();
  await textbox(page, "What it is for").fill("Kitchen speaker");
  await page.getByRole("checkbox", { name: "Delegate" }).check();
  await button(page, "Create token").click();
  await button(page, "Done").click();
  const labels = async () =>
    (await scene.owner.call("token.list", { member: "owner" })).items
      .filter((token) => token.delegate)
      .map((token) => token.label);
  expect(await labels()).toEqual(["Kitchen speaker"]);
  await button(page, "Revoke Kitchen speaker").click();
  await button(page, "Revoke").click();
  await expect.poll(labels).toEqual([]);

  await button(page, "Dark").click();
  await button(page, "Русский").click();
  await expect(page.getByRole("heading", { name: "Настройки" })).toBeVisible();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("Telegram shows its set-up code, then its group, keeps its hours, and can be retired", async ({
  page,
  scene: { owner },
}) => {
  const bridge = await owner.add("telegram", { kind: "bridge" });
  await bridge.call("bridge.hold", { instance: "one", service: "telegram", lease_seconds: 600 });
  await page.goto("/settings");
  const code = (
    await page
      .getByRole("region", { name: "Telegram" })
      .getByRole("group", { name: "Set-up code" })
      .locator("code")
      .innerText()
  ).replace("/start ", "");
  await bridge.call("bridge.pair", { instance: "one", code, room: { id: "-1", title: "Night shift" } });
  const section = page.getByRole("region", { name: "Telegram" });
  await expect(section).toContainText("Night shift");
  await section.getByLabel("Quiet from").fill("23:00");
  await section.getByLabel("Quiet until").fill("08:00");
  await section.getByLabel("Daily report at").fill("08:30");
  await section.getByLabel("The report's time zone").selectOption("Europe/Moscow");
  await button(section, "Save").click();
  await expect
    .poll(async () => (await owner.call("bridge.list", {})).items.find(({ member }) => member === "telegram"))
    .toMatchObject({ quiet_hours: { from: "23:00", to: "08:00" }, report: { at: "08:30", timezone: "Europe/Moscow" } });
  await owner.call("member.update", { member: "telegram", disabled: true });
  await expect(section).not.toContainText("Night shift");
});

test("Mattermost is set up with its own commands, apart from Telegram", async ({ page, scene }) => {
  const bridge = await scene.owner.add(`${scene.agent.name}-chat`, { kind: "bridge" });
  await bridge.call("bridge.hold", { instance: "one", service: "mattermost", account: "board", lease_seconds: 600 });
  await page.goto("/settings");
  const section = page.getByRole("region", { name: "Mattermost" });
  const command = section.getByRole("group", { name: "Set-up code" }).locator("code");
  await expect(command).toHaveText(/^!connect \S+$/);
  await expect(section).toContainText("The bot is @board.");
  await expect(section).not.toContainText("Telegram");
  const code = (await command.innerText()).replace("!connect ", "");
  await bridge.call("bridge.pair", { instance: "one", code, room: { id: "c1", title: "Day shift" } });
  await expect(section).toContainText("Mirrored in the channel “Day shift”.");
  await expect(page.getByRole("region", { name: "Telegram" })).not.toContainText("Day shift");
  await button(section, "Link my account").click();
  await expect(page.getByRole("dialog")).toContainText("!link ");
  await scene.owner.call("member.update", { member: `${scene.agent.name}-chat`, disabled: true });
});

test("a callback is added with its secret, receives events, and is removed", async ({ page, scene }) => {
  let received = "";
  const receiver = createServer((request, response) =>
    request.on("data", (chunk) => (received += String(chunk))).on("end", () => response.end()),
  );
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
  await page.goto("/settings");
  await button(page, "New callback").click();
  await textbox(page, "URL").fill(url);
  await page.getByRole("combobox", { name: "Member" }).selectOption(scene.agent.name);
  await button(page, "Add").click();
  await expect(page.getByRole("group", { name: "Signing secret" })).toContainText("whsec_");
  await button(page, "Done").click();
  await scene.task("Tell the receiver");
  await expect.poll(() => received).toContain("Tell the receiver");
  await button(page, `Remove ${url}`).click();
  await button(page, "Remove").click();
  await expect(page.getByText(url)).toHaveCount(0);
  receiver.close();
});
