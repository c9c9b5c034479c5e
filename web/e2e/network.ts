import type { Page } from "@playwright/test";

/** What Chromium writes to the console for a request that failed, or that the server refused. */
export const failedRequests = /net::ERR_FAILED|status of 40[149]/;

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
