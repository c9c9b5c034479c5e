// Run by the demo, from web/, once its board is in full swing.
import { chromium } from "@playwright/test";
import { execSync } from "node:child_process";

const { LINK, OUT, FEATURE, CHROMIUM } = process.env;
const executablePath = CHROMIUM ?? execSync("command -v chromium || command -v chromium-browser || command -v google-chrome").toString().trim();
const { origin, hash } = new URL(LINK);
const desktop = { viewport: { width: 1440, height: 860 }, locale: "en-GB", reducedMotion: "reduce" };

// Each is a file name, a path, some text that shows the screen has loaded, and how the browser differs.
const screens = [
  ["board", "/projects/SHOP", "Add the Export button"],
  ["inbox", "/inbox", "Which one does the shop charge in?"],
  ["review", `/tasks/${FEATURE}/review`, "Open SHOP-2", { colorScheme: "dark" }],
  ["report", "/report", "Cost by agent"],
  ["chat", "/chat", "Waiting for you in the inbox"],
  ["team", "/team", "reviewer-scripted"],
  ["phone-ru", "/inbox", "Which one does the shop charge in?", { viewport: { width: 390, height: 800 }, locale: "ru-RU", deviceScaleFactor: 2 }],
];

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const door = await browser.newContext();
  const answer = await door.request.post(`${origin}/auth/welcome`, {
    headers: { origin },
    data: { code: hash.slice(1), password: crypto.randomUUID() },
  });
  if (!answer.ok()) throw new Error(await answer.text());
  const storageState = await door.storageState();
  for (const [name, path, text, options] of screens) {
    const page = await browser.newPage({ ...desktop, ...options, storageState });
    await page.goto(origin + path, { waitUntil: "networkidle" });
    // The chat opens at the night's first message.
    if (name === "chat") await page.getByRole("button", { name: "Jump to the latest" }).click();
    await page.getByRole("main").getByText(text).first().waitFor();
    await page.screenshot({ path: `${OUT}/${name}.png` });
    await page.close();
  }
} finally {
  await browser.close();
}
