import { button, expect, test } from "./fixtures";
import { inspect } from "./inspect";

test("an owner sets a retention after a warning, and lifts it without one", async ({ page, scene: { owner } }) => {
  const days = async () => (await owner.call("retention.get", {})).days;
  const choose = async (name: string) => {
    await page.getByRole("button", { name: /^Keep routine events/ }).click();
    await page.getByRole("option", { name, exact: true }).click();
  };
  await page.goto("/settings");
  await choose("90 days");
  await expect(page.getByRole("dialog", { name: "Keep routine events for 90 days?" })).toBeVisible();
  expect(await days()).toBe(0);
  await button(page, "Remove older events").click();
  await expect.poll(days).toBe(90);

  await owner.call("retention.update", { days: 45 });
  await expect(page.getByRole("button", { name: /^Keep routine events/ })).toContainText("45 days");
  await choose("For good");
  await expect.poll(days).toBe(0);
});

test("a link to a run that is gone names the retention", async ({ browse, tolerated }) => {
  tolerated.push(/status of 404/);
  for (const [locale, says] of [
    ["en-US", "does not exist, was removed by the retention setting"],
    ["ru-RU", "не существует, удалён по настройке «Хранить служебные события»"],
  ] as const) {
    const page = await browse({ locale });
    await page.goto("/runs/run_gone");
    await expect(page.getByRole("main")).toContainText(says);
    await inspect(page, `run-gone-${locale}`);
  }
});
