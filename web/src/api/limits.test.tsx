import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import cases from "../../cases/limits.json";
import { limits, maxCount, maxPage, minPasswordLength, workflowLabel } from "./limits";

type Value = string | number | { letters: number };

function accepted(name: string, value: Value) {
  const form = document.createElement("form");
  form.innerHTML = renderToStaticMarkup(<input {...limits[name as keyof typeof limits]} />);
  const input = form.firstChild as HTMLInputElement;
  input.value = typeof value === "object" ? "a".repeat(value.letters) : String(value);
  // A browser enforces maxLength on typing only, not on a value that a script sets.
  return input.checkValidity() && (input.maxLength < 0 || input.value.length <= input.maxLength);
}

test.each(Object.entries(cases.fields))("the field %s takes what the server takes", (name, { accepts, refuses }) => {
  expect((accepts as Value[]).filter((value) => !accepted(name, value))).toEqual([]);
  expect((refuses as Value[]).filter((value) => accepted(name, value))).toEqual([]);
});

test("every limit has cases", () => {
  expect(Object.keys(cases.fields)).toEqual(Object.keys(limits));
});

test("the constants are the server's", () => {
  expect({ minPasswordLength, maxPage, maxCount, workflowLabel }).toEqual(cases.constants);
});
