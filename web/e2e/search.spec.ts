import { expect, test } from "./fixtures";

test("results page beyond 20, and a hit opens its message however old", async ({ page, scene }) => {
  const { owner, project, task } = scene;
  const key = await task("A long thread");
  await owner.call("chat.send", { task: key, text: "Проверили систему в обсуждении" });
  await owner.call("chat.send", { project, text: "Обновили систему в чате" });
  for (let i = 0; i < 110; i++) {
    await owner.call("chat.send", { task: key, text: i < 25 ? `Системы ${i}` : `Filler ${i}` });
  }
  for (const text of ["Проверили систему в обсуждении", "Обновили систему в чате"]) {
    await page.goto("/inbox");
    await page.getByRole("button", { name: /^Search/ }).click();
    await page.getByRole("combobox").fill("система");
    await expect(page.getByRole("option")).toHaveCount(21);
    await page.getByRole("option", { name: "Show more" }).click();
    await expect(page.getByRole("option")).toHaveCount(27);
    await expect(page.getByRole("option").nth(20)).toHaveAttribute("aria-selected", "true");
    await page.getByRole("option", { name: text }).click();
    await expect(page.getByRole("article").filter({ hasText: text })).toBeInViewport();
  }
});

test("a search that fails says so", async ({ page, tolerated, scene: { task } }) => {
  tolerated.push(/ERR_FAILED/);
  const key = await task("Quince");
  await page.goto(`/tasks/${key}`);
  await page.getByRole("button", { name: /^Search/ }).click();
  await page.getByRole("combobox").fill("quince");
  await expect(page.getByRole("option", { name: "Quince" })).toBeVisible();

  await page.route(/board\.search|task\.list/, (route) => route.abort());
  await page.getByRole("combobox").fill("quinces");
  await expect(page.getByRole("alert")).toContainText("The search failed.");
  await expect(page.getByRole("option")).toHaveText(["Try again"]);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: /^Depends on/ }).click();
  await expect(page.getByRole("alert")).toContainText("The search failed.");
  await expect(page.getByText("Nothing found")).toHaveCount(0);

  await page.unrouteAll();
  await page.getByRole("combobox").fill("medlar");
  await expect(page.getByText("Nothing found")).toBeVisible();
});
