// Every screen, empty and full. With SCREENSHOTS set to a folder, each is also saved there.
import type { BrowserContextOptions } from "@playwright/test";
import { expect, test } from "./fixtures";
import { inspect } from "./inspect";
import { fillBoard } from "./sample";

test.use({ board: "sample" });

const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const looks: Record<string, BrowserContextOptions> = {
  desktop: { colorScheme: "light" },
  "phone-ru": { ...phone, colorScheme: "dark", locale: "ru-RU" },
  ...(process.env.SCREENSHOTS && {
    "desktop-ru": { colorScheme: "dark", locale: "ru-RU" },
    phone: { ...phone, colorScheme: "light" },
  }),
};

test("empty screens are accessible, and say what to do next", async ({ browse, tolerated }) => {
  const page = await browse({ reducedMotion: "reduce" });
  const screens = {
    "": "Create a project",
    inbox: "Nothing needs you",
    report: "Nothing to report",
    team: "No agents yet",
    insights: "Nothing to measure yet",
  };
  for (const [path, advice] of Object.entries(screens)) {
    await page.goto(`/${path}`);
    await expect(page.getByRole("heading", { name: advice })).toBeVisible();
    await inspect(page, `empty-${path}`);
  }
  for (const opener of ["New project", "New agent", "Search"]) {
    await page.getByRole("button", { name: opener }).click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await inspect(page, `empty-${opener}`);
    await page.keyboard.press("Escape");
  }
  tolerated.push(/401/);
  const stranger = await browse({ storageState: undefined });
  await stranger.goto("/");
  await inspect(stranger, "empty-sign-in");
});

test("full screens are accessible and fit, on a desktop and a phone, in both themes and languages", async ({
  server,
  browse,
}) => {
  test.slow();
  const screens = await fillBoard(server);
  for (const [look, options] of Object.entries(looks)) {
    const page = await browse({ ...options, reducedMotion: "reduce" });
    for (const [name, path] of Object.entries(screens)) {
      await page.goto(path);
      await inspect(page, `${look}-${name}`);
    }
    await page.keyboard.press("c");
    await expect(page.getByRole("dialog")).toBeVisible();
    await inspect(page, `${look}-new-task`);
  }
});
