import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Input, Operation, Output } from "../src/api/types";

/** Calls the server with one member's token. */
export class Client {
  constructor(
    readonly url: string,
    readonly name: string,
    readonly token: string,
  ) {}

  call<O extends Operation>(operation: O, input: Input<O>) {
    return this.send<Output<O>>("POST", operation, JSON.stringify(input));
  }

  async send<T>(method: string, path: string, body: string): Promise<T> {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.url}/api/v1/${path}`, { method, headers, body });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  async add(name: string, fields: Partial<Input<"member.create">> = {}) {
    const { token } = await this.call("member.create", { name, kind: "agent", ...fields });
    return new Client(this.url, name, token);
  }

  /** Takes a task, and returns its run's id. */
  async take(task: string) {
    const { run } = await this.call("task.take", { task });
    if (!run) throw new Error(`${task} was not taken`);
    return run.id;
  }
}

/** A real `teamboard serve` with a private database, in a temporary folder. */
export class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "teamboard-web-"));
  url = "http://127.0.0.1:0";
  private readonly token = randomBytes(24).toString("hex");
  private readonly program = process.env.TEAMBOARD_BIN ?? this.build();
  private child?: ChildProcess;

  get owner() {
    return new Client(this.url, "owner", this.token);
  }

  /** Starts it, at the same address as before if it has run. */
  async start() {
    // Under root, PostgreSQL runs as another user, who must reach the folder.
    chmodSync(this.folder, 0o755);
    const flags = ["--listen", new URL(this.url).host, "--data", join(this.folder, "data"), "--rate-limit", "0"];
    const child = spawn(this.program, ["serve", ...flags, "--callback-allow", "127.0.0.0/8"], {
      env: { ...process.env, TEAMBOARD_OWNER_TOKEN: this.token },
    });
    this.child = child;
    let output = "";
    child.stderr.on("data", (chunk) => (output += String(chunk)));
    this.url = await new Promise((resolve, reject) => {
      child.on("error", reject).on("exit", () => reject(new Error(`The server stopped:\n${output}`)));
      child.stdout.on("data", (chunk) => {
        const url = / is at (http[^\s,]+),/.exec(String(chunk))?.[1];
        if (url) resolve(url);
      });
    });
  }

  async stop() {
    if (this.child?.exitCode !== null) return;
    this.child.kill("SIGTERM");
    await once(this.child, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private build() {
    const program = join(this.folder, "teamboard");
    execFileSync("go", ["build", "-o", program, "./cmd/teamboard"], { cwd: join(import.meta.dirname, "../..") });
    return program;
  }
}
