// Run from web/. Prints how long each screen takes to show its data in a fresh browser context.
import { chromium } from "@playwright/test";
import { execSync } from "node:child_process";

const { SMALL, LARGE, ROUNDS } = process.env;
const executablePath = execSync("command -v chromium || command -v chromium-browser || command -v google-chrome").toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

async function signIn(link) {
  const { origin, hash } = new URL(link);
  const context = await browser.newContext();
  const answer = await context.request.post(`${origin}/auth/welcome`, { headers: { origin }, data: { code: hash.slice(1), password: crypto.randomUUID() } });
  if (!answer.ok()) throw new Error(await answer.text());
  return { origin, storageState: await context.storageState() };
}

try {
  const [small, large] = [await signIn(SMALL), await signIn(LARGE)];
  const screens = [
    ["small board", small, "/projects/LOAD", "item0", 2000],
    ["large board", large, "/projects/LOAD", "item0", 2000],
    ["large feed", large, "/chat", "A word on", -2000],
  ];
  const samples = Object.fromEntries(screens.map(([name]) => [name, { times: [], elements: [] }]));
  for (let round = 0; round < Number(ROUNDS); round++) {
    for (const [name, { origin, storageState }, path, text, wheel] of screens) {
      const page = await browser.newPage({ storageState, viewport: { width: 1440, height: 860 } });
      await page.goto(origin + path, { waitUntil: "commit" });
      const shown = await page.waitForFunction((wanted) => document.querySelector("main")?.textContent.includes(wanted) && performance.now(), text);
      samples[name].times.push(await shown.jsonValue());
      await page.getByRole("main").getByText(text).last().hover();
      for (let turn = 0; turn < 15; turn++) {
        await page.mouse.wheel(0, wheel);
        await page.waitForTimeout(100);
      }
      samples[name].elements.push(await page.locator("*").count());
      await page.close();
    }
  }
  console.log(JSON.stringify(samples));
} finally {
  await browser.close();
}
