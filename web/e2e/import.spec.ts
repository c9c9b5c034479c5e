import { button, expect, test } from "./fixtures";

test("the preview of an import says what it leaves out, in the reader's language", async ({ browse, scene }) => {
  const cards = Array.from({ length: 203 }, (_, i) => `c${i},Карточка ${i},${i < 3 ? "Кухня" : "Готово"},false,`);
  const table = ["Card ID,Card Name,List Name,Archived,Due Date", ...cards, "x1,,Готово,false,", "x2,,Готово,false,"];
  const page = await browse({ locale: "ru-RU" });
  await page.goto(`/projects/${scene.project}/settings`);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "trello.csv", mimeType: "text/csv", buffer: Buffer.from(table.join("\n")) });
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Пропущены 2 строки.");
  await expect(dialog).toContainText("Строка 2 и ещё 2. Статус «Кухня» неизвестен");
  await expect(dialog).toContainText("Строка 205 и ещё 1. Задача без названия пропущена.");
  await expect(dialog).toContainText("Ещё 3 задачи из файла здесь не показаны.");
  await button(dialog, "Импортировать").click();
  await expect(dialog).toBeHidden();
  expect((await scene.owner.call("task.list", { project: scene.project, q: "карточки 202" })).items).toMatchObject([
    { status: "done" },
  ]);
});
