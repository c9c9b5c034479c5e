import { test as base, expect, request, type BrowserContextOptions, type Page, type Request } from "@playwright/test";
import type { Input } from "../src/api/types";
import { lag } from "./network";
import { Server, type Client } from "./server";

export { expect };
export const password = "a long enough password";

/** A project of the test's own, with an agent that sees only it. */
interface Scene {
  project: string;
  owner: Client;
  agent: Client;
  task: (title: string, fields?: Partial<Input<"task.create">>) => Promise<string>;
}

interface Fixtures {
  scene: Scene;
  /** Console errors that the test provokes. Any other fails it. */
  tolerated: RegExp[];
  /** Opens another browser, signed in as the owner unless the options say otherwise. */
  browse: (options?: BrowserContextOptions) => Promise<Page>;
}

type Session = NonNullable<BrowserContextOptions["storageState"]>;

export async function signIn(server: Server, member: string): Promise<Session> {
  const { url } = await server.owner.call("member.login_link", { member });
  const http = await request.newContext({ extraHTTPHeaders: { Origin: server.url } });
  await expect(
    await http.post(`${server.url}/auth/welcome`, { data: { code: new URL(url).hash.slice(1), password } }),
  ).toBeOK();
  return http.storageState();
}

const traffic = new WeakMap<Page, { open: Set<Request>; sent: number }>();

function watchRequests(page: Page) {
  const seen = { open: new Set<Request>(), sent: 0 };
  traffic.set(page, seen);
  page.on("request", (sent) => {
    // What the page before left unanswered is never reported as finished.
    if (sent.isNavigationRequest()) seen.open.clear();
    seen.open.add(sent);
    seen.sent++;
  });
  page.on("requestfinished", (sent) => seen.open.delete(sent)).on("requestfailed", (sent) => seen.open.delete(sent));
}

/** Waits until the page has drawn every answer, and drawing them has asked for nothing more. */
export async function settled(page: Page) {
  const seen = traffic.get(page);
  await expect(async () => {
    const before = { open: seen?.open.size, sent: seen?.sent };
    await page.evaluate(() => new Promise((idle) => requestAnimationFrame(() => requestIdleCallback(idle))));
    expect(before).toEqual({ open: 0, sent: seen?.sent });
    expect(await page.getByRole("progressbar", { name: /Loading|Загрузка/ }).count()).toBe(0);
  }).toPass({ intervals: [50], timeout: 60_000 });
}

let scenes = 0;

export const test = base.extend<Fixtures, { board: string; server: Server; session: Session }>({
  // Tests that name another board get another worker, and so an empty server.
  board: ["shared", { scope: "worker", option: true }],
  server: [
    async ({}, provide) => {
      const server = new Server();
      try {
        await server.start();
        await provide(server);
      } finally {
        await server.remove();
      }
    },
    { scope: "worker", timeout: 600_000 },
  ],
  session: [async ({ server }, provide) => provide(await signIn(server, "owner")), { scope: "worker" }],
  baseURL: ({ server }, provide) => provide(server.url),
  storageState: ({ session }, provide) => provide(session),
  tolerated: ({}, provide) => provide([]),

  async browse({ browser, tolerated, baseURL, storageState }, provide) {
    const errors: string[] = [];
    const pages: Page[] = [];
    await provide(async (options) => {
      const page = await browser.newPage({ baseURL, storageState, ...options });
      page.on(
        "console",
        (message) => message.type() === "error" && errors.push(`${message.text()} at ${message.location().url}`),
      );
      page.on("pageerror", (error) => errors.push(error.message));
      page.on(
        "request",
        (sent) =>
          sent.url().startsWith("http") &&
          new URL(sent.url()).hostname !== "127.0.0.1" &&
          errors.push(`Loaded ${sent.url()}`),
      );
      watchRequests(page);
      if (process.env.LAG) await lag(page, process.env.LAG);
      pages.push(page);
      return page;
    });
    const unexpected = errors.filter((error) => !tolerated.some((pattern) => pattern.test(error)));
    for (const page of pages) await page.close();
    expect(unexpected).toEqual([]);
  },
  page: async ({ browse }, provide) => provide(await browse()),

  async scene({ server: { owner } }, provide) {
    const project = `P${++scenes}`;
    await owner.call("project.create", { key: project, name: `Project ${scenes}` });
    const agent = await owner.add(`agent-${scenes}`, { projects: [project] });
    const task: Scene["task"] = async (title, fields) =>
      (await owner.call("task.create", { project, title, status: "todo", ...fields })).key;
    await provide({ project, owner, agent, task });
  },
});

export const column = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const button = (scope: Pick<Page, "getByRole">, name: string) =>
  scope.getByRole("button", { name, exact: true });
/** The status of the task whose page is open. Its parts' rows have buttons of the same name. */
export const taskStatus = (page: Page, status: string) => button(page.getByRole("complementary"), `Status: ${status}`);
export const textbox = (scope: Pick<Page, "getByRole">, name: string) =>
  scope.getByRole("textbox", { name, exact: true });

export async function pick(scope: Pick<Page, "getByRole">, picker: string, option: string) {
  const trigger = scope.getByRole("button", { name: new RegExp(`^${picker}`) });
  await trigger.click();
  await trigger.page().getByRole("option", { name: option }).click();
}
