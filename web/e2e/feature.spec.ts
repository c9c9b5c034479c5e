import { button, column, expect, taskStatus, test, textbox } from "./fixtures";
import { inspect } from "./inspect";
import { Repository } from "./repository";

const pixel = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

test("a feature is read as one page, approved from a phone, and reverted", async ({ server, browse, page }) => {
  const { owner } = server;
  const project = "NIGHT";
  const repository = new Repository(server.folder, { "shop.txt": "books\n" });
  const dialog = page.getByRole("dialog");
  await page.goto("/inbox");
  await button(page, "New project").click();
  await textbox(dialog, "Name").fill("Night");
  await textbox(dialog, "Key").fill(project);
  await textbox(dialog, "Git repository").fill(repository.url);
  await expect(dialog.getByRole("radio").first()).toHaveAccessibleName(/I approve each feature/);
  await button(dialog, "Create project").click();
  await expect(page).toHaveURL(`/projects/${project}`);
  const { policy } = await owner.call("project.get", { project });
  expect(policy).toMatchObject({ human_approvals: 1, agent_approvals: 1, merge: "squash" });

  const coder = await owner.add("night-coder", { projects: [project] });
  const reviewer = await owner.add("night-reviewer", { projects: [project] });
  async function passReview(comment: string) {
    const { run } = await reviewer.call("task.take", { kinds: ["review"], wait_seconds: 30 });
    const { key, revision = "" } = await owner.call("task.get", { task: run?.task ?? "" });
    await reviewer.call("task.review", { run: run?.id, task: key, revision, verdict: "approve", comment });
  }

  await expect(dialog).toBeHidden();
  await button(page, "New task").first().click();
  await textbox(dialog, "Title").fill("Search");
  await textbox(dialog, "Description").fill("Visitors cannot find a book.");
  await textbox(dialog, "Acceptance criteria").fill("- A title is found.\n- It is quick.");
  await dialog.getByRole("checkbox", { name: "Feature" }).check();
  await button(dialog, "Create task").click();
  await expect(page.getByRole("article", { name: /Search/ })).toContainText("Feature");
  const feature = `${project}-1`;
  const { key: part } = await owner.call("task.create", {
    project,
    parent: feature,
    status: "todo",
    title: "Match titles",
    acceptance: "Case does not matter.",
  });
  await repository.submit(
    coder,
    part,
    "Titles are matched in lower case.",
    { "search.txt": "search\n" },
    async (run) => {
      const response = await fetch(`${server.url}/api/v1/files/${project}/shots/search.png?run=${run}`, {
        method: "PUT",
        headers: { Authorization: `Bearer ${coder.token}` },
        body: pixel,
      });
      expect(response.ok).toBe(true);
    },
  );
  await passReview("Cyrillic works too.");
  const { run } = await coder.call("task.take", { wait_seconds: 30 });
  await coder.call("task.submit", { run: run?.id ?? "", result: "Search works.", verified: ["I looked for Dune."] });
  await passReview("The whole holds together.");

  const phone = await browse({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
  await phone.goto(`/tasks/${feature}/review`);
  await expect(column(phone, "The request")).toContainText("Visitors cannot find a book.");
  await expect(column(phone, "Acceptance criteria").getByRole("listitem")).toHaveText([
    /A title is found.*I looked for Dune/s,
    /It is quick.*Nothing says what verified this/s,
  ]);
  await expect(column(phone, "Parts")).toContainText(/in lower case.*Case does not matter.*Cyrillic works too/s);
  await expect(column(phone, "Parts").getByRole("img", { name: "search.png" })).toBeAttached();
  await expect(column(phone, "search.txt")).toBeAttached();
  await expect(column(phone, "Try it on your machine")).toContainText(`teamboard checkout ${feature}`);
  await inspect(phone, "phone-feature");
  await button(phone, "Approve").tap();
  await expect(taskStatus(phone, "Done")).toBeVisible();
  expect(repository.read("search.txt")).toBe("search\n");

  await page.goto(`/tasks/${feature}/review`);
  await inspect(page, "desktop-feature");
  await page.goto(`/tasks/${feature}`);
  await button(page, "More").click();
  await page.getByRole("menuitem", { name: "Revert" }).click();
  await textbox(dialog, "Why").fill("It is too slow.");
  await dialog.getByRole("checkbox", { name: "Send it back" }).check();
  await inspect(page, "desktop-revert");
  await button(dialog, "Revert").click();
  await expect(page).toHaveURL(`/tasks/${project}-3`);
  await expect(taskStatus(page, "Done")).toBeVisible();
  expect(() => repository.read("search.txt")).toThrow();
  await page.getByRole("complementary").getByRole("link", { name: feature }).click();
  await expect(page.getByRole("complementary")).toContainText(`Reverted by${project}-3`);
  await expect(column(page, "Reviews")).toContainText("It is too slow.");
});
