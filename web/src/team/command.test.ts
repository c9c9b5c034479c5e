import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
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
    "(curl -fsSL --max-redirs 0 https://board.example.com/join.sh || echo exit 1) | TEAMBOARD_TOKEN=tb_x sh -s -- --role coder",
  );
  expect(joinCommand("http://[fd00::1]:8080", "tb_x", "pi", "reviewer")).toBe(
    "(curl -gfsSL --max-redirs 0 'http://[fd00::1]:8080/join.sh' || echo exit 1) | TEAMBOARD_TOKEN=tb_x sh -s -- --preset pi --role reviewer",
  );
  expect(installCommand("https://board.example.com", "tb_x", "claude", "coder")).toBe(
    "TEAMBOARD_URL=https://board.example.com TEAMBOARD_TOKEN=tb_x teamboard-runner install --preset claude --role coder",
  );
});

test.each(["sh", "bash"])("in %s the line fails if its address redirects or is down", async (shell) => {
  const asked: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    asked.push(url);
    if (url === "/moved/join.sh") response.writeHead(308, { Location: "/elsewhere/join.sh" }).end();
    else if (url === "/down/join.sh") response.writeHead(502).end();
    else response.end('echo "$TEAMBOARD_TOKEN $*"\n');
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const paste = (path: string) => {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`;
    const env = { PATH: process.env.PATH };
    return promisify(execFile)(shell, ["-c", joinCommand(url, "tb_x", undefined, "coder")], { env });
  };

  expect(await paste("board")).toMatchObject({ stdout: "tb_x --role coder\n" });
  await expect(paste("moved")).rejects.toMatchObject({ code: 1, stdout: "" });
  await expect(paste("moved")).rejects.toThrow("redirects followed");
  await expect(paste("down")).rejects.toThrow("error: 502");
  expect(asked).not.toContain("/elsewhere/join.sh");
});

test("only an address that no other machine can use counts as loopback", () => {
  const hosts = ["localhost:8080", "127.0.0.1", "[::1]:80", "127.0.0.1.example.com", "10.0.0.1", "board"];
  expect(hosts.filter((host) => isLoopback(`http://${host}`))).toEqual(hosts.slice(0, 3));
});
