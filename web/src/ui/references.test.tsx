import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { remarkReferences } from "./references";

test.each([
  ["(@coder), @tester!", ["@coder", "@tester"]],
  ["@coder/ui", []],
  ["я@coder and .@coder", []],
  ["@coder/ui by @tester", ["@tester"]],
])("%s keeps its words, and marks %j", (text, marked) => {
  const page = document.createElement("div");
  page.innerHTML = renderToStaticMarkup(
    <ReactMarkdown remarkPlugins={[remarkGfm, [remarkReferences, []]]}>{text}</ReactMarkdown>,
  );
  expect(page.textContent).toBe(text);
  expect([...page.querySelectorAll(".mention")].map((mark) => mark.textContent)).toEqual(marked);
});
