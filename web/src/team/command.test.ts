import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { shellWord } from "./command";

test.each(["https://board.example.com", "http://[::1]:8080", "it's $HOME; `id`", ""])(
  "a shell reads %j as one word",
  (text) => {
    expect(execFileSync("sh", ["-c", `printf '<%s>' ${shellWord(text)}`], { encoding: "utf8" })).toBe(`<${text}>`);
  },
);
