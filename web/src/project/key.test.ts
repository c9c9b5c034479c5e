import { expect, test } from "vitest";
import { suggestKey } from "./key";

test("a key is Latin, whatever the name", () => {
  expect(["Website", "Online shop", "Сайт", "Объём", "42"].map(suggestKey)).toEqual(["WEB", "OS", "SAY", "OBE", ""]);
});
