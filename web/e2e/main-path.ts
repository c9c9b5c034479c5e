// The owner's side of the main path. The Go test in internal/dev/e2e starts the server,
// runs this, and starts the runner with the command that appears in COMMAND_FILE.
import { expect, test } from "@playwright/test";
import { renameSync, writeFileSync } from "node:fs";
import { setting } from "./setting";

const agentsTime = { timeout: 240_000 };

test("an agent's work is approved and merged while the owner watches", async ({ page }) => {
  test.setTimeout(600_000);
  const errors: string[] = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  const dialog = page.getByRole("dialog");
  const cardIn = (column: string) =>
    page.getByRole("region", { name: column }).getByRole("link", { name: "Add a greeting" });

  await page.goto(setting("WELCOME_URL"));
  await page.getByLabel("Name").fill("owner");
  await page.getByLabel("Password").fill("a long enough password");
  await page.getByRole("button", { name: "Create account" }).click();

  await page.getByRole("button", { name: "Create project" }).click();
  await dialog.getByLabel("Name").fill("Web");
  await dialog.getByLabel("Key").fill("WEB");
  await dialog.getByLabel("Git repository").fill(setting("REPO_URL"));
  await dialog.getByRole("radio", { name: "I approve", exact: true }).check();
  await dialog.getByRole("button", { name: "Create project" }).click();
  await expect(dialog).toBeHidden();

  await page.getByRole("button", { name: "Add agent" }).click();
  await dialog.getByLabel("Name").fill("coder");
  await dialog.getByRole("button", { name: "Add agent" }).click();
  const command = await dialog.getByRole("group", { name: "Runner command" }).locator("code").innerText();
  // Renamed into place, so that its reader never sees half of it.
  writeFileSync(`${setting("COMMAND_FILE")}.part`, command);
  renameSync(`${setting("COMMAND_FILE")}.part`, setting("COMMAND_FILE"));
  await expect(dialog.getByText("coder is connected")).toBeVisible(agentsTime);
  await dialog.getByRole("button", { name: "Done" }).click();

  await page.getByRole("button", { name: "New task" }).click();
  await dialog.getByLabel("Title").fill("Add a greeting");
  await dialog.getByRole("button", { name: "Create task" }).click();
  await expect(cardIn("In review")).toBeVisible(agentsTime);

  await page.getByRole("link", { name: "Chat" }).click();
  await expect(page.getByRole("log").getByRole("article", { name: "coder" }).first()).toBeVisible();
  await page.goBack();

  await cardIn("In review").click();
  await page.getByRole("link", { name: "Review", exact: true }).click();
  await expect(page.getByRole("region", { name: "hello.txt" })).toBeVisible();
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("button", { name: "Status: Done" })).toBeVisible(agentsTime);
  await page.getByRole("main").getByRole("link", { name: "Web", exact: true }).click();
  await expect(cardIn("Done")).toBeVisible();
  expect(errors).toEqual([]);
});
