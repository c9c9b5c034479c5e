import { button, expect, test, textbox } from "./fixtures";

test("files upload, show, and keep their versions", async ({ page, scene }) => {
  await page.goto(`/projects/${scene.project}/files`);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "План <b>.md", mimeType: "text/markdown", buffer: Buffer.from("# First") });
  await page.getByRole("link", { name: "План <b>.md" }).click();
  await expect(page.getByRole("heading", { name: "First" })).toBeVisible();
  await button(page, "Edit").click();
  await textbox(page, "Text").fill("# Second");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "Second" })).toBeVisible();
  await page.getByRole("button", { name: "Version 1" }).click();
  await expect(page.getByRole("heading", { name: "First" })).toBeVisible();
});

test("a project's policy and budget are saved, and tasks go in and out", async ({
  page,
  scene: { owner, project },
}) => {
  await page.goto(`/projects/${project}/settings`);
  await page.getByRole("radio", { name: "An agent reviews and it merges" }).check();
  await button(page.getByRole("region", { name: "Review policy" }), "Save").click();
  await page.getByLabel("Dollars a day").fill("2.5");
  await button(page.getByRole("region", { name: "Budget and limits" }), "Save").click();
  await expect
    .poll(() => owner.call("project.get", { project }))
    .toMatchObject({ policy: { human_approvals: 0, agent_approvals: 1 }, daily_budget: { cost_usd: 2.5 } });

  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "tasks.csv", mimeType: "text/csv", buffer: Buffer.from("Title,Mood\nBuy paint,good\n") });
  await expect(page.getByText("Columns left out: Mood")).toBeVisible();
  await button(page, "Import").click();
  await expect(page.getByText("1 task imported")).toBeVisible();
  const exported = await page.request.get((await page.getByRole("link", { name: "CSV" }).getAttribute("href")) ?? "");
  expect(await exported.text()).toContain("Buy paint");
});

test("a template is written, scheduled and started, and shows its progress", async ({ page, scene }) => {
  await page.goto("/workflows");
  await button(page, "New template").click();
  await textbox(page, "Name").fill("report");
  await button(page, "Add a schedule").click();
  await button(page, "Save").click();
  const card = page.getByRole("article", { name: "report" });
  await expect(card).toContainText("Next:");
  await button(card, "Start").click();
  await textbox(page, "Title").fill("March report");
  await page.getByRole("combobox", { name: "Project" }).selectOption(scene.project);
  await button(page.getByRole("dialog"), "Start").click();
  await expect(page.getByRole("region", { name: "Subtasks" })).toContainText("Check its facts");
  await page.goBack();
  await expect(page.getByRole("region", { name: "Started" })).toContainText(/March report.*0 of 2/);
});

test("insights count finished work and its cost", async ({ page, scene: { agent, owner, project, task } }) => {
  await owner.call("project.update", { project, policy: { human_approvals: 0 } });
  const run = await agent.take(await task("Count me"));
  await agent.call("run.append", { run, index: 0, entries: [], usage: { cost_usd: 1.25 } });
  await agent.call("task.submit", { run, result: "Counted" });
  await page.goto(`/insights?project=${project}`);
  await expect(page.getByRole("region", { name: "Cost" })).toContainText("$1.25");
  await expect(page.getByRole("row", { name: agent.name }).getByRole("cell").first()).toHaveText("1");
});

test("the first load is at most 250 KB of compressed JavaScript", async ({ browse, scene }) => {
  await scene.task("Something");
  // Russian is the heavier language, since it adds a dictionary.
  const page = await browse({ locale: "ru-RU" });
  await page.goto(`/projects/${scene.project}`);
  await expect(page.getByRole("article", { name: "Something" })).toBeVisible();
  const sizes = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter((entry) => entry.name.endsWith(".js"))
      .map((entry) => entry.encodedBodySize),
  );
  const total = sizes.reduce((sum, size) => sum + size, 0);
  console.log(`First load: ${total} bytes of JavaScript`);
  expect(total).toBeGreaterThan(0);
  expect(total).toBeLessThanOrEqual(250_000);
});
