import { expect, test } from "./fixtures";

test("an owner sees a bridge's fault on every page, until it ends", async ({ page, browse, scene }) => {
  const name = `bridge-${scene.project.toLowerCase()}`;
  const bridge = await scene.owner.add(name, { kind: "bridge" });
  const hold = { instance: "one", service: "telegram", lease_seconds: 600 };
  await bridge.call("bridge.hold", hold);
  try {
    await page.goto(`/projects/${scene.project}`);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await bridge.call("bridge.hold", {
      ...hold,
      warnings: [{ code: "token_refused", text: "", detail: `401 for ${name}` }],
    });
    const banner = page.getByRole("status").filter({ hasText: "TEAMBOARD_TELEGRAM_TOKEN" });
    await banner.getByRole("link", { name: "Settings" }).click();
    await expect(page.getByRole("alert").filter({ hasText: `401 for ${name}` })).toContainText(
      "refuses the bot's token",
    );
    const code = (await scene.owner.call("bridge.list", {})).items.find(({ member }) => member === name)?.setup_code;
    const step = page.getByRole("group", { name: "Set-up code" }).filter({ hasText: code });
    await expect(step).toBeHidden();

    const russian = await browse({ locale: "ru" });
    await russian.goto("/inbox");
    await expect(russian.getByRole("status").filter({ hasText: "Сервис не принимает токен бота" })).toBeVisible();

    await bridge.call("bridge.hold", { ...hold, renew: true });
    await expect(step).toBeVisible();
    await expect(banner).toBeHidden();
  } finally {
    await scene.owner.call("member.update", { member: name, disabled: true });
  }
});
