// What the Add agent screen offers depends on the archives that lie beside the server.
import type { Page } from "@playwright/test";
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, expect, signIn, test } from "./fixtures";
import { Server } from "./server";

const linux = "teamboard-v9.9.9-linux-amd64.tar.gz";
const mac = "teamboard-v9.9.9-darwin-arm64.tar.gz";

async function addAgent(page: Page, words: { add: string; program: string; line: string }, program: string) {
  const dialog = page.getByRole("dialog");
  await button(page.getByRole("main"), words.add).first().click();
  await dialog.getByLabel(words.program).selectOption(program);
  await button(dialog, words.add).click();
  const line = await dialog.getByRole("group", { name: words.line }).locator("code").innerText();
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/join-${Date.now()}.png`, animations: "disabled" });
  }
  return line;
}

test("the line fetches the runner once its archives are there, in both languages", async ({ browse }) => {
  const server = new Server();
  const folder = join(server.folder, "releases");
  mkdirSync(folder);
  try {
    process.env.TEAMBOARD_RELEASES = folder;
    await server.start().finally(() => delete process.env.TEAMBOARD_RELEASES);
    const storageState = await signIn(server, "owner");
    const english = { add: "Add agent", program: "Agent program", line: "Line to paste" };
    const page = await browse({ baseURL: server.url, storageState });
    const dialog = page.getByRole("dialog");

    await page.goto("/team");
    expect(await addAgent(page, english, "claude")).toMatch(/ teamboard-runner install --preset claude --role coder$/);
    await expect(dialog).toContainText("go install ./cmd/teamboard-runner");
    await expect(dialog).toContainText(`SHA256SUMS are in ${folder} on the server`);
    await expect(dialog).toContainText("works only on the server's own machine");
    await button(dialog, "Done").click();

    const sums = [linux, mac].map((name) => {
      writeFileSync(join(folder, name), name);
      return `${createHash("sha256").update(name).digest("hex")}  ${name}\n`;
    });
    writeFileSync(join(folder, "SHA256SUMS"), sums.join(""));
    expect((await addAgent(page, english, "")).replace(/tb_\w+/, "TOKEN")).toBe(
      `(curl -fsSL --max-redirs 0 ${server.url}/join.sh || echo exit 1) | TEAMBOARD_TOKEN=TOKEN sh -s -- --role coder`,
    );
    await expect(dialog).toContainText("has it for Linux amd64, macOS arm64.");
    await expect(dialog).toContainText("are of version v9.9.9");
    await expect(dialog).not.toContainText("go install");
    await page.close();

    writeFileSync(join(folder, mac), "altered");
    const russian = await browse({ baseURL: server.url, storageState, locale: "ru-RU" });
    await russian.goto("/team");
    await addAgent(russian, { add: "Добавить агента", program: "Программа агента", line: "Строка для вставки" }, "pi");
    await expect(russian.getByRole("dialog")).toContainText(`изменённые архивы: ${mac}`);
    await expect(russian.getByRole("dialog")).toContainText("он есть для Linux amd64.");
    await russian.close();
  } finally {
    await server.remove();
  }
});
