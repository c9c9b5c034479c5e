import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Client } from "./server";

type Files = Record<string, string>;

/** A bare git repository, with a working copy that stands for an agent's checkout. */
export class Repository {
  readonly url: string;
  private readonly work: string;

  constructor(parent: string, files: Files) {
    this.work = mkdtempSync(join(parent, "work-"));
    this.url = `${this.work}.git`;
    this.git("init", "--bare", "-b", "main", this.url);
    this.git("init", "-b", "main");
    this.push("main", files);
  }

  /** Takes a task, commits the files on the run's branch, does whatever else the run is to do, and submits. */
  async submit(agent: Client, task: string, result: string, files: Files, also?: (run: string) => Promise<void>) {
    const { run } = await agent.call("task.take", { task });
    if (!run?.git) throw new Error(`${task} has no repository`);
    this.git("fetch", this.url, run.git.start);
    this.git("checkout", "--detach", "FETCH_HEAD");
    const { branch } = run.git;
    await also?.(run.id);
    await agent.call("task.submit", { run: run.id, result, branch, head: this.push(branch, files) });
  }

  read(path: string) {
    return this.git("--git-dir", this.url, "show", `main:${path}`);
  }

  push(branch: string, files: Files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.work, path)), { recursive: true });
      writeFileSync(join(this.work, path), text);
    }
    this.git("add", "--all");
    this.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Change files");
    this.git("push", this.url, `HEAD:refs/heads/${branch}`);
    return this.git("rev-parse", "HEAD").trim();
  }

  private git(...words: string[]) {
    const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
    return execFileSync("git", words, { cwd: this.work, env, encoding: "utf8", stdio: "pipe" });
  }
}
