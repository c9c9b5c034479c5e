import { lastSending, type Sending, type Store } from "@/store";

interface Request {
  path: string;
  content: string | Blob;
  /** The draft that it sends. */
  draft?: string;
  /** It sets a state, so a repeat is performed anew: somebody may have changed that state in between. */
  anew?: boolean;
}

/**
 * Gives a request an idempotency key, and gives its repeat the same one until an answer has come.
 * Reads get one too, which the server ignores, so no list of writes can fall behind.
 */
export async function withKey<T>(
  { path, content, draft, anew }: Request,
  send: (key: string) => Promise<T>,
): Promise<T> {
  // The form of a new task outlasts its draft, if another tab sends that, so this tab remembers the key as well.
  const slots = [
    ...(draft ? [lastSending(draft)] : []),
    ...(!draft || path.endsWith("/task.create") ? [lastAt(path)] : []),
  ];
  const request = `${path} ${identify(content)}`;
  const earlier = slots.map((slot) => slot.get()).find((last) => last?.request === request);
  const key = earlier && (!anew || earlier.deferred) ? earlier.key : newKey();
  const replace = (next?: Sending) => slots.forEach((slot) => slot.get()?.key === key && slot.set(next));
  const forget = () => replace(undefined);
  slots.forEach((slot) => slot.set({ request, key }));
  try {
    const answer = await send(key).catch((error: unknown) => {
      // The earlier try may be what removed or renamed the thing, and then its result still holds.
      if (earlier && earlier.key !== key && codeOf(error) === "not_found") return send(earlier.key);
      throw error;
    });
    forget();
    return answer;
  } catch (error) {
    // These are how the server says that a key is spent. Any other failure leaves open whether an earlier try got through.
    if (["conflict", "lease_lost"].includes(codeOf(error))) forget();
    if (codeOf(error) === "rate_limited") replace({ request, key, deferred: true });
    throw error;
  }
}

const codeOf = (error: unknown) => (error instanceof Error && "code" in error ? String(error.code) : "");

/** crypto.randomUUID is missing from pages served over plain HTTP. */
export const newKey = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("-");

function identify(content: string | Blob) {
  if (typeof content === "string") return content;
  return content instanceof File ? `${content.name} ${content.size} ${content.lastModified}` : newKey();
}

/** After so long, or after another request to its address, the same click is a new wish. */
const retryWindow = 10 * 60_000;
const unanswered = new Map<string, Sending & { at: number }>();

function lastAt(path: string): Pick<Store<Sending | undefined>, "get" | "set"> {
  return {
    get() {
      const last = unanswered.get(path);
      return last && Date.now() - last.at < retryWindow ? last : undefined;
    },
    set: (sending) => void (sending ? unanswered.set(path, { ...sending, at: Date.now() }) : unanswered.delete(path)),
  };
}
