import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, settled } from "./fixtures";

/** Checks that a screen is accessible and fits. With SCREENSHOTS set to a folder, it is also saved there. */
export async function inspect(page: Page, name: string) {
  await expect(page.locator("h1")).toBeAttached();
  await settled(page);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, animations: "disabled" });
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      name,
    )
    .toEqual([]);
  const overflowing = await page.evaluate(() =>
    [...document.querySelectorAll("html, main, main > [tabindex]")].some((box) => box.scrollWidth > box.clientWidth),
  );
  expect.soft(overflowing, `${name} scrolls sideways`).toBe(false);
}
