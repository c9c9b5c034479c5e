import type { Locator } from "@playwright/test";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { test as base, button, expect, textbox } from "./fixtures";
import { Server } from "./server";

/** What the speech service has been sent, and has yet to answer. */
const waiting: { form: string; response: ServerResponse }[] = [];

/** The headless shell has no dialog that could grant a microphone, and refuses it without the second flag. */
const fakeMicrophone = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];

const test = base.extend({
  launchOptions: [
    ({ launchOptions }, provide) =>
      provide({ ...launchOptions, args: [...(launchOptions.args ?? []), ...fakeMicrophone] }),
    { scope: "worker" },
  ],
  server: [
    async ({}, provide) => {
      const speech = createServer((request, response) => {
        void buffer(request).then((form) => waiting.push({ form: form.toString("latin1"), response }));
      }).listen(0, "127.0.0.1");
      await once(speech, "listening");
      process.env.TEAMBOARD_SPEECH_URL = `http://127.0.0.1:${(speech.address() as AddressInfo).port}/v1`;
      const server = new Server();
      try {
        await server.start();
        await provide(server);
      } finally {
        await server.remove();
        speech.close();
      }
    },
    { scope: "worker", timeout: 600_000 },
  ],
});

/** Answers the next recording, and returns the name that it came under. */
async function hear(body: object, status = 200) {
  await expect.poll(() => waiting.length).toBe(1);
  const sent = waiting.pop();
  sent?.response.writeHead(status).end(JSON.stringify(body));
  return /filename="(.*?)"/.exec(sent?.form ?? "")?.[1];
}

async function record(scope: Locator, start: string, stop: string) {
  await button(scope, start).click();
  await expect(scope.getByRole("timer")).not.toHaveText("0:00");
  await button(scope, stop).click();
}

test("a recording is sent, fails, is tried again and is corrected", async ({ browse, tolerated, scene }) => {
  const page = await browse({ permissions: ["microphone"] });
  await page.goto(`/tasks/${await scene.task("Theme")}`);
  const main = page.getByRole("main");
  tolerated.push(/ERR_FAILED/);
  await page.route("**/files/**", (route) => route.abort(), { times: 1 });
  await record(main, "Record a voice note", "Stop recording");
  await button(main, "Upload again").click();
  await textbox(main, "Message").fill(`@${scene.agent.name}`);
  await button(main, "Send").click();

  const note = main.getByRole("group", { name: "Voice note" });
  await expect(note).toContainText("Transcribing…");
  expect(await hear({ error: { message: "Out of credit" } }, 400)).toBe("recording.webm");
  await expect(note).toContainText("Out of credit");
  await button(note, "Try again").click();
  await hear({ text: "Add a duck theme." });
  await expect(note).toContainText("Add a duck theme.");
  await expect(main.getByRole("article")).not.toContainText("edited");
  await expect.poll(() => note.locator("audio").evaluate((audio: HTMLAudioElement) => audio.readyState)).not.toBe(0);

  await button(note, "Correct the words").click();
  await textbox(page.getByRole("dialog"), "Words").fill("Add a dark theme.");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(note).toContainText("Add a dark theme. · corrected");
  const { messages } = await scene.agent.call("chat.take", {});
  expect(messages.map(({ data }) => data.text)).toEqual([`@${scene.agent.name}\n\nAdd a dark theme.`]);
});

test("a question is answered aloud, in Russian, by a browser that records MP4", async ({ browse, scene }) => {
  const task = await scene.task("Тема");
  const { id } = await scene.agent.call("ask.create", { run: await scene.agent.take(task), text: "Какой цвет?" });
  const page = await browse({ permissions: ["microphone"], locale: "ru-RU", viewport: { width: 390, height: 800 } });
  await page.addInitScript(() => (MediaRecorder.isTypeSupported = (type) => type === "audio/mp4"));
  await page.goto("/inbox");
  const main = page.getByRole("main");
  await record(main, "Записать голосовое сообщение", "Остановить запись");
  await button(main, "Отправить запись").click();
  expect(await hear({ text: "" })).toBe("recording.mp4");

  // The question shows the failure, and so does the inbox's own item.
  const notes = main.getByRole("group", { name: "Голосовое сообщение" });
  await expect(notes).toContainText(["В записи не слышно слов.", "В записи не слышно слов."]);
  await button(notes.last(), "Ввести текст").click();
  await textbox(page.getByRole("dialog"), "Текст записи").fill("Синий");
  await button(page.getByRole("dialog"), "Сохранить").click();
  await expect(notes).toHaveCount(0);
  expect((await scene.owner.call("ask.get", { ask: id })).answer).toBe("Синий");
});
