// People sign in through a real Gitea. The Go test in internal/dev/e2e starts both servers, and reads their logs afterwards.
import { expect, test, type Page } from "@playwright/test";
import { execSync } from "node:child_process";
import { button, textbox } from "./fixtures";
import { Client } from "./server";
import { setting } from "./setting";

const [board, gitea] = [setting("TEAMBOARD_URL"), setting("GITEA_URL")];
const owner = new Client(board, "owner", setting("TEAMBOARD_TOKEN"));
const invitation = async (member: string) => (await owner.call("member.login_link", { member })).url;

test.use({ baseURL: board });

const callback = `${board}/auth/oidc/callback?`;

/** Presses a button that leads to Gitea, answers whatever Gitea asks, and returns the address that it sent the browser back to. */
async function throughGitea(page: Page, name: string, account?: string) {
  const back = page.waitForRequest((sent) => sent.url().startsWith(callback));
  await button(page, name).click();
  if (account) {
    await page.locator("#user_name").fill(account);
    await page.locator("#password").fill(setting("GITEA_PASSWORD"));
    await page.locator("#password").press("Enter");
    await page.locator("#authorize-app").click();
  }
  return new URL((await back).url());
}

const useProvider = "Use single sign-on";

async function signOut(page: Page, name: string) {
  await button(page, name).click();
  await Promise.all([page.waitForEvent("load"), page.getByRole("menuitem", { name: "Sign out" }).click()]);
  await expect(button(page, useProvider)).toBeVisible();
}

async function expectRefusal(page: Page, reason: string) {
  await expect(page.getByRole("alert")).toContainText(reason);
  expect((await page.request.get("/api/v1/member.me")).status()).toBe(401);
}

test("an invited person signs in, but not with a replayed code or another client's token", async ({ page }) => {
  await owner.add("ann", { kind: "human" });
  await page.goto(await invitation("ann"));
  await throughGitea(page, useProvider, setting("GITEA_ANN"));
  await signOut(page, "ann");

  const wanted = "/tasks?q=%2F%2Fexample.com#top";
  await page.goto(wanted);
  const used = await throughGitea(page, useProvider);
  await expect(button(page, "ann")).toBeVisible();
  await expect(page).toHaveURL(wanted);
  await signOut(page, "ann");

  await page.goto(used.href);
  await expectRefusal(page, "already used");

  // The same code, with the state of a new attempt of this browser's.
  const begin = async () => {
    const started = await page.request.post("/auth/oidc/start", { data: {} });
    return new URL(((await started.json()) as { url: string }).url);
  };
  used.searchParams.set("state", (await begin()).searchParams.get("state") ?? "");
  await page.goto(used.href);
  await expectRefusal(page, "did not confirm who you are");

  // Gitea signs a token for the same person and attempt, but for another application.
  const foreign = await begin();
  foreign.searchParams.set("client_id", setting("OTHER_CLIENT_ID"));
  await page.goto(foreign.href);
  await page.locator("#authorize-app").click();
  await expectRefusal(page, "did not confirm who you are");
});

test("a namesake is refused until the owner links the account, and passwords then go", async ({ page, browser }) => {
  const name = setting("GITEA_NAMESAKE");
  const password = "a long enough password";
  await owner.add(name, { kind: "human", level: "owner" });
  await page.goto("/settings");
  await throughGitea(page, useProvider, name);
  await expectRefusal(page, "is not linked to anyone");
  await page.getByRole("link", { name: "Go back" }).click();
  await expect(page).toHaveURL("/settings");

  await page.goto(await invitation(name));
  await page.getByLabel("Password").fill(password);
  await button(page, "Continue").click();
  await page.getByRole("link", { name: "Settings" }).click();
  const section = page.getByRole("region", { name: "Signing in" });
  const dialog = page.getByRole("dialog");
  await button(section, "Turn off").click();
  await button(dialog, "Turn off").click();
  await expect(dialog.getByRole("alert")).toContainText("Link your own account");
  await button(dialog, "Cancel").click();
  await throughGitea(page, "Link account");
  await expect(section).toContainText(`At ${gitea}`);
  await button(section, "Turn off").click();
  await button(dialog, "Turn off").click();
  await expect(section).toContainText("Passwords are turned off");
  await expect(button(section, "Change password")).toBeHidden();

  expect(execSync(`${setting("TEAMBOARD")} signin get ${name}`, { encoding: "utf8" })).toContain("passwords: no");

  await signOut(page, name);
  await expect(page.getByLabel("Password")).toBeHidden();
  await page.goto(await invitation(name));
  await expect(button(page, useProvider)).toBeVisible();
  await expect(page.getByLabel("Password")).toBeHidden();
  await page.goto("/settings");
  await throughGitea(page, useProvider);
  await expect(section).toContainText("Passwords are turned off");

  // The other owner has neither a password nor an account, and comes in from the host.
  const rescued = await browser.newPage({ baseURL: board });
  await rescued.goto(execSync(`${setting("TEAMBOARD")} login-link owner`, { encoding: "utf8" }).trim());
  await button(rescued, "Continue").click();
  await rescued.getByRole("link", { name: "Settings" }).click();
  await button(rescued, "Turn on").click();
  await expect(button(section, "Change password")).toBeVisible();
  await button(rescued, "Set a password").click();
  await rescued.getByLabel("New password").fill(password);
  await Promise.all([rescued.waitForEvent("load"), button(rescued.getByRole("dialog"), "Save").click()]);
  await expect(button(rescued, "Change password")).toBeVisible();

  await rescued.goto(`/team/${name}`);
  await button(rescued, `Unlink ${name}`).click();
  await button(rescued.getByRole("dialog"), "Unlink").click();
  await expect(rescued.getByRole("region", { name: "Single sign-on" })).toContainText("No account");
  await expect(textbox(page, "Name")).toBeVisible();
});
