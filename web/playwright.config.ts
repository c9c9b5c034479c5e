import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

function chromium() {
  // The headless shell is the same engine without the browser's own windows, which cost time in every test.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? places.find((path) => existsSync(path));
  if (!found) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return found;
}

/** Splits at each " --", so that an argument's value may hold spaces. */
const extraArguments = (process.env.CHROMIUM_ARGS ?? "")
  .trim()
  .split(/\s+(?=--)/)
  .filter(Boolean);

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    locale: "en-GB",
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    ignoreHTTPSErrors: true,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium(), args: ["--disable-gpu", "--disable-quic", ...extraArguments] },
  },
  projects: [
    { name: "screens", testMatch: "*.spec.ts" },
    { name: "main-path", testMatch: "main-path.ts", outputDir: "test-results/main-path" },
    { name: "single-sign-on", testMatch: "single-sign-on.ts", outputDir: "test-results/single-sign-on" },
  ],
});
