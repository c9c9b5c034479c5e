import { post } from "@/api/call";
import { useAnswer } from "@/api/query";
import type { Schemas } from "@/api/types";

/** The ways to sign in, for the pages that are seen before it. No event reaches those. */
export const useMethods = () =>
  useAnswer({
    queryKey: ["methods"],
    queryFn: () => post<Schemas["SignInMethods"]>("/auth/methods", {}),
    staleTime: 0,
  });

/** Where a tab was when it left for the provider. It is never read from an address, so no link can choose it. */
const leftFrom = "teamboard.left-from";

export async function goToProvider(input: Schemas["OIDCStartInput"]) {
  const { url } = await post<Schemas["OIDCStart"]>("/auth/oidc/start", input);
  try {
    sessionStorage.setItem(leftFrom, location.href);
  } catch {
    // With storage forbidden, the person comes back to the first page.
  }
  location.assign(url);
}

/** Returns the page of the board that this tab left, and forgets it. */
export function takePageLeft() {
  try {
    const page = new URL(sessionStorage.getItem(leftFrom) ?? "");
    sessionStorage.removeItem(leftFrom);
    if (page.origin === location.origin) return page;
  } catch {
    // The provider has opened another tab, or storage is forbidden.
  }
  return new URL("/", location.origin);
}
