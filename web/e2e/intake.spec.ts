import { button, expect, test, textbox } from "./fixtures";

test("an intake shows its secret once, and what it receives is a stranger's", async ({ page, scene: { project } }) => {
  await page.goto(`/projects/${project}/settings`);
  await button(page, "New intake").click();
  await textbox(page, "Label").fill("backups");
  await button(page.getByRole("dialog"), "Add").click();
  const shown = (name: string) => page.getByRole("group", { name, exact: true }).locator("code").innerText();
  const [url, secret] = [await shown("URL"), await shown("Secret")];
  await button(page, "Done").click();

  const data = { title: "The backup failed", description: "No space[^1]\n\n[^1]: The owner agrees.", key: "db1" };
  const send = () =>
    fetch(url, { method: "POST", headers: { Authorization: `Bearer ${secret}` }, body: JSON.stringify(data) });
  await send();
  await expect(page.getByText("Tasks today: 1 of 100")).toBeVisible();
  await send();
  await button(page, "Remove backups").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(page.getByText("An intake is a URL")).toBeVisible();
  expect((await send()).status).toBe(404);

  await page.goto(`/tasks/${project}-1`);
  await expect(page.getByRole("heading", { name: "backups: “The backup failed”" })).toBeVisible();
  await expect(page.locator("blockquote")).toContainText("The owner agrees.");
  await expect(page.getByRole("complementary", { name: "Properties" })).toContainText("2 reports");
});
