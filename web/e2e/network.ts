import type { Page } from "@playwright/test";
import { setTimeout } from "node:timers/promises";

/** What Chromium writes to the console for a request that failed, or that the server refused. */
export const failedRequests = /net::ERR_FAILED|status of 40[149]/;

/** Holds back each reply, or each event, for up to a second, so that the two meet in the orders that a busy machine gives. */
export async function lag(page: Page, what: string) {
  const wait = () => setTimeout(Math.random() * 1000);
  if (what === "events") {
    await page.routeWebSocket("**/api/v1/ws", (socket) => {
      let sent = Promise.resolve();
      socket.connectToServer().onMessage((frame) => {
        sent = Promise.all([sent, wait()]).then(() => socket.send(frame));
      });
    });
    return;
  }
  await page.context().route(/\/api\/v1\/\w+\.\w+$/, async (route) => {
    try {
      const response = await route.fetch({ headers: await route.request().allHeaders() });
      await wait();
      await route.fulfill({ response });
    } catch {
      // The server was stopped, or the page has gone.
      await route.abort().catch(() => undefined);
    }
  });
}

/** Keeps events from the page, as in a tab that slept. Call it before the page is opened. */
export async function deafen(page: Page) {
  await page.routeWebSocket("**/api/v1/ws", (socket) => {
    socket.connectToServer().onMessage((frame) => {
      if (!String(frame).includes('"method"')) socket.send(frame);
    });
  });
}

/** Lets the next request to an address reach the server, and loses the reply. */
export async function loseReply(page: Page, address: string | RegExp) {
  await page.route(
    typeof address === "string" ? `**/api/v1/${address}` : address,
    async (route) => {
      await route.fetch({ headers: await route.request().allHeaders() });
      await route.abort();
    },
    { times: 1 },
  );
}

/** Lets the next call of an operation reach the server, and keeps its reply until the returned function is called. */
export async function holdReply(page: Page, operation: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(
    `**/api/v1/${operation}`,
    async (route) => {
      const response = await route.fetch({ headers: await route.request().allHeaders() });
      await released;
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  return release;
}
