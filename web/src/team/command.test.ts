import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { installCommand, isLoopback, joinCommand, shellWord } from "./command";

test.each(["https://board.example.com", "http://[::1]:8080", "it's $HOME; `id`", ""])(
  "a shell reads %j as one word",
  (text) => {
    expect(execFileSync("sh", ["-c", `printf '<%s>' ${shellWord(text)}`], { encoding: "utf8" })).toBe(`<${text}>`);
  },
);

// The end-to-end test of joining, in Go, pastes a line of this very form.
test("the line keeps the token out of every argument and address", () => {
  expect(joinCommand("https://board.example.com", "tb_x", undefined, "coder")).toBe(
    "curl -fsSL --max-redirs 0 https://board.example.com/join.sh | TEAMBOARD_TOKEN=tb_x sh -s -- --role coder",
  );
  expect(joinCommand("http://[fd00::1]:8080", "tb_x", "pi", "reviewer")).toBe(
    "curl -gfsSL --max-redirs 0 'http://[fd00::1]:8080/join.sh' | TEAMBOARD_TOKEN=tb_x sh -s -- --preset pi --role reviewer",
  );
  expect(installCommand("https://board.example.com", "tb_x", "claude", "coder")).toBe(
    "TEAMBOARD_URL=https://board.example.com TEAMBOARD_TOKEN=tb_x teamboard-runner install --preset claude --role coder",
  );
});

test("only an address that no other machine can use counts as loopback", () => {
  const hosts = ["localhost:8080", "127.0.0.1", "[::1]:80", "127.0.0.1.example.com", "10.0.0.1", "board"];
  expect(hosts.filter((host) => isLoopback(`http://${host}`))).toEqual(hosts.slice(0, 3));
});
