import { column, expect, signIn, test } from "./fixtures";

test("the application opens on the report after an absence, and only once", async ({ server, browse, scene }) => {
  const { owner, agent, project } = scene;
  const name = `sleeper-${project.toLowerCase()}`;
  await owner.add(name, { kind: "human", projects: [project] });
  const page = await browse({ storageState: await signIn(server, name) });
  await page.clock.setFixedTime(Date.now() - 8 * 3_600_000);
  await page.goto(`/projects/${project}`);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();

  const task = await scene.task("Export to CSV");
  const run = await agent.take(task);
  await agent.call("run.append", { run, index: 0, entries: [], usage: { cost_usd: 1.5 } });
  await agent.call("task.submit", { run, result: "Done" });
  await page.clock.setFixedTime(Date.now());
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Since you were away" })).toBeVisible();
  await expect(column(page, "Cost by agent")).toContainText(`${agent.name}$1.50`);
  await expect(column(page, "Needs you").getByRole("link", { name: /Export to CSV/ })).toHaveAttribute(
    "href",
    `/tasks/${task}/review`,
  );

  const { revision = "" } = await owner.call("task.get", { task });
  await owner.call("task.review", { task, revision, verdict: "reject", comment: "No header row" });
  await expect(column(page, "Failed, and why")).toContainText("owner sent it back: No header row");
  await page.goto("/");
  await expect(page).toHaveURL(`/projects/${project}`);
});

test("a ready task says why nobody takes it, and costs show as they rise", async ({ page, scene }) => {
  const { owner, project } = scene;
  const agent = await owner.add(`late-${project.toLowerCase()}`, {
    projects: [project],
    daily_budget: { cost_usd: 5 },
  });
  const parent = await scene.task("Whole");
  const first = await scene.task("First", { parent, assignee: agent.name });
  await scene.task("Second", { parent, assignee: agent.name });
  await page.goto(`/projects/${project}`);
  const card = page.getByRole("article", { name: /Second/ });
  await expect(card).toContainText(`${agent.name} is offline`);
  const run = await agent.take(first);
  await expect(card).toContainText(`${agent.name} is busy`);
  await card.getByRole("link").click();
  await expect(page.getByRole("list", { name: "Why it waits" })).toHaveText(`${agent.name} is busy`);

  const spend = (cost_usd: number) => agent.call("run.append", { run, index: 0, entries: [], usage: { cost_usd } });
  await spend(1.25);
  await page.goto(`/tasks/${parent}`);
  await expect(page.getByRole("complementary")).toContainText("$1.25with subtasks");
  await page.getByRole("link", { name: "Team", exact: true }).click();
  const heading = page.getByRole("listitem", { name: agent.name });
  await expect(heading).toContainText("Today: $1.25 of $5.00, 1 of 200 runs");
  // A rise is announced only to a socket that is already watching, so it goes on until one is seen.
  let cost = 2;
  await expect(async () => {
    await spend((cost += 0.001));
    await expect(heading).toContainText("Today: $2.", { timeout: 1000 });
  }).toPass();
});
