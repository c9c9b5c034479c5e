import type { Page } from "@playwright/test";
import { button, column, expect, pick, test, textbox } from "./fixtures";
import { failedRequests, loseReply } from "./network";

/** Fails a read's first try and never answers its retries, so that what shows cannot have waited for those. */
async function failOnce(page: Page, operation: string) {
  const tried = new Set<string | null>();
  await page.route(`**/api/v1/${operation}`, async (route) => {
    const input = route.request().postData();
    if (tried.has(input)) return;
    tried.add(input);
    await route.abort();
  });
}

/** A retry may get through first, and take the button away. */
async function mendAndPress(page: Page, name: string) {
  const found = await button(page, name).elementHandle();
  await page.unrouteAll();
  await found?.dispatchEvent("click");
}

test("a failed read says so at once, until it is answered", async ({ page, tolerated, scene }) => {
  tolerated.push(failedRequests);
  const pear = await scene.task("Pear");
  await scene.task("Apple", { depends_on: [pear] });
  const warning = page.getByText("Some of this page could not be loaded");
  await page.goto(`/projects/${scene.project}`);
  await expect(page.getByRole("article")).toHaveCount(2);

  await failOnce(page, "task.list");
  await scene.task("Plum");
  await expect(warning).toBeVisible();
  await expect(page.getByRole("article")).toHaveCount(3);
  await page.getByRole("searchbox", { name: "Filter" }).fill("apple");
  await expect(column(page, "To do")).toContainText("This could not be loaded");
  await scene.task("Apple pie");
  await expect(column(page, "To do").getByText("2", { exact: true })).toBeVisible();
  await expect(column(page, "To do")).toContainText("This could not be loaded");
  await expect(page.getByRole("article")).toHaveCount(0);
  await mendAndPress(page, "Load again");
  await expect(page.getByRole("article")).toHaveCount(2);
  await expect(warning).toBeHidden();

  await page.goto(`/tasks/${pear}`);
  await failOnce(page, "task.dependents");
  await pick(page, "Status", "Cancelled");
  await expect(page.getByRole("alert")).toContainText("could not be looked up");
  await expect(button(page, "Cancel task")).toBeDisabled();
  await mendAndPress(page, "Try again");
  await expect(page.getByRole("region", { name: "Dependent tasks" })).toContainText("Apple");
  await expect(button(page, "Cancel task")).toBeEnabled();
});

test("a secret whose reply is lost is replaced, and none is left unseen", async ({ page, tolerated, scene }) => {
  tolerated.push(failedRequests);
  const { owner, agent, project } = scene;
  const labels = async (member: string) => (await owner.call("token.list", { member })).items.map(({ label }) => label);
  const dialog = page.getByRole("dialog");

  await page.goto(`/team/${agent.name}`);
  await button(page, "New token").click();
  await textbox(page, "What it is for").fill("script");
  await loseReply(page, "token.create");
  await loseReply(page, "token.revoke");
  await button(page, "Create token").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await button(page, "Create token").click();
  await expect(dialog).toContainText(/tb_\w+/);
  expect(await labels(agent.name)).toEqual(["first", "script"]);

  await page.goto("/team");
  await button(page, "Invite a person").click();
  await textbox(dialog, "Name").fill(`guest-${project}`);
  await loseReply(page, "member.create");
  await button(page, "Create link").click();
  await expect(dialog).toContainText("/welcome#");
  await button(page, "Done").click();

  await button(page.getByRole("main"), "Add agent").click();
  const suggested = await textbox(dialog, "Name").inputValue();
  await loseReply(page, "member.create");
  await loseReply(page, "member.create");
  await button(dialog, "Add agent").click();
  await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
  await expect(page.locator(`main a[href="/team/${suggested}"]`).first()).toBeAttached();
  await expect(textbox(dialog, "Name")).toHaveValue(suggested);
  await button(dialog, "Add agent").click();
  await expect(dialog).toContainText(/tb_\w+/);
  expect(await labels(suggested)).toEqual(["runner"]);
});
