// The server shows a secret once. If that reply is lost, what it made is replaced, so that nothing is left which nobody has seen.
import { call, Refusal, refused } from "./call";
import type { Input, Operation, Output } from "./types";

/** The requests whose first secret has yet to be replaced, each with the id of what it made. */
const unseen = new Map<string, string>();

/** The second try has the first one's key, and so tells whether that got through. */
async function tryTwice<O extends Operation>(operation: O, input: Input<O>) {
  try {
    return await call(operation, input);
  } catch (error) {
    if (!refused(error, "offline")) throw error;
    return call(operation, input);
  }
}

async function withSecret<O extends Operation, T>(
  operation: O,
  input: Input<O>,
  replace: (id: string) => Promise<T>,
): Promise<Output<O> | T> {
  const request = JSON.stringify([operation, input]);
  if (!unseen.has(request)) {
    try {
      return await tryTwice(operation, input);
    } catch (error) {
      if (!(error instanceof Refusal) || error.wording.key !== "request.secret_shown") throw error;
      unseen.set(request, error.wording.args?.id ?? "");
    }
  }
  const id = unseen.get(request) ?? "";
  unseen.delete(request);
  return replace(id).catch((error: unknown) => {
    if (!unseen.has(request)) unseen.set(request, id);
    throw error;
  });
}

const unlessGone = (error: unknown) => (refused(error, "not_found") ? undefined : Promise.reject(error as Error));

export const newToken = (input: Input<"token.create">): Promise<Output<"token.create">> =>
  withSecret("token.create", input, async (id) => {
    await call("token.revoke", { id }).catch(unlessGone);
    return newToken(input);
  });

export const newCallback = (input: Input<"callback.create">): Promise<Output<"callback.create">> =>
  withSecret("callback.create", input, async (id) => {
    await call("callback.delete", { id }).catch(unlessGone);
    return newCallback(input);
  });

export const newIntake = (input: Input<"intake.create">): Promise<Output<"intake.create">> =>
  withSecret("intake.create", input, async (id) => {
    await call("intake.delete", { id }).catch(unlessGone);
    return newIntake(input);
  });

/** A link or a code that nobody has seen expires by itself. */
export const newLoginLink = (member: string): Promise<Output<"member.login_link">> =>
  withSecret("member.login_link", { member }, () => newLoginLink(member));

export const newLinkCode = (): Promise<Output<"member.link_code">> => withSecret("member.link_code", {}, newLinkCode);

type NewMember = Omit<Input<"member.create">, "kind">;

/** Returns the person's sign-in link. */
export async function newPerson(input: NewMember) {
  const made = await withSecret("member.create", { ...input, kind: "human", login_link: true }, async () => ({
    login_link: (await newLoginLink(input.name)).url,
  }));
  return made.login_link ?? "";
}

/** Returns the agent's token. */
export async function newAgent(input: NewMember) {
  const made = await withSecret("member.create", { ...input, kind: "agent" }, async () => {
    const first = (await call("token.list", { member: input.name })).items.find(({ label }) => label === "first");
    if (first) await call("token.revoke", { id: first.id }).catch(unlessGone);
    return newToken({ member: input.name, label: "runner" });
  });
  return made.token;
}
