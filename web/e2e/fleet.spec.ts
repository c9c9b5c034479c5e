// What runners say of themselves: their problems, their profiles, and the model of each run.
import { button, expect, test } from "./fixtures";
import { inspect } from "./inspect";

test.use({ board: "fleet" });

test("the team says why an agent is stopped", async ({ page, scene: { owner, agent } }) => {
  const report = (member: string) => ({
    member,
    runner_problems: [
      { code: "reload" as const, text: "runner.toml:7: unknown setting agents.coder.modle" },
      { code: "token" as const, agent: "reviewer", text: "the tracker refuses its token" },
    ],
  });
  const [sibling, revoked] = [await owner.add("sibling"), await owner.add("revoked")];
  for (const reporter of [agent, sibling]) await reporter.call("member.update", report(reporter.name));
  for (const { id } of (await owner.call("token.list", { member: revoked.name })).items)
    await owner.call("token.revoke", { id });

  await page.goto("/team");
  const problems = page.getByRole("list", { name: "Problems of runners" }).getByRole("listitem");
  await expect(problems).toHaveText([
    /refused its changed file.*modle/,
    /stopped the agent reviewer.*wrong or revoked/,
  ]);
  await expect(page.getByRole("listitem", { name: "revoked", exact: true })).toContainText("Token revoked");
  await inspect(page, "fleet-team");
  for (const reporter of [agent, sibling])
    await reporter.call("member.update", { member: reporter.name, runner_problems: [] });
  await expect(problems).toHaveCount(0);
});

test("work for a stopped agent is in the inbox", async ({ page, scene: { owner, project } }) => {
  const { name } = await owner.add("cut-off");
  await owner.call("task.create", { project, title: "Mend the login", status: "todo", assignee: name });
  for (const { id } of (await owner.call("token.list", { member: name })).items)
    await owner.call("token.revoke", { id });

  await page.goto("/inbox");
  await expect(page.getByText("Work waits, since the agent cut-off is stopped.")).toBeVisible();
  await page.getByRole("link", { name: "See why" }).click();
  await expect(page.getByRole("listitem", { name, exact: true })).toContainText("Token revoked");
});

test("a task gets a profile, and its model shows in the run and in insights", async ({
  page,
  scene: { agent, project, task },
}) => {
  await agent.call("member.update", { member: agent.name, profiles: ["cheap", "strong"] });
  const key = await task("Untangle the parser");
  await page.goto(`/tasks/${key}`);
  await page.getByRole("button", { name: "Profile:" }).click();
  await page.getByRole("dialog").getByLabel("Profile").selectOption("strong");
  await inspect(page, "fleet-routing");
  await button(page, "Save").click();
  await expect(button(page, "Profile: strong")).toBeVisible();

  const run = await agent.take(key);
  await page.goto(`/runs/${run}`);
  await expect(page.getByText("No steps recorded")).toBeVisible();
  await agent.call("run.append", {
    run,
    index: 0,
    entries: [],
    usage: { cost_usd: 1.5 },
    agent: { program: "claude", version: "0.9", model: "opus", runner_version: "v2" },
  });
  await expect(page.getByText("opus · claude 0.9 · Runner v2")).toBeVisible();

  await page.goto(`/insights?project=${project}`);
  await expect(page.getByRole("row", { name: "opus claude" })).toContainText("$1.50");
  await page.getByRole("row", { name: "opus claude" }).scrollIntoViewIfNeeded();
  await inspect(page, "fleet-insights");
});
