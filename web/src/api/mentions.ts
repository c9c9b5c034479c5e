/**
 * The server's pattern: what stands before the @, the name, and what makes the name a package's scope.
 * A name after a letter, a dot or a slash is part of an address.
 */
export const mentionPattern = /(^|[^\p{L}\p{N}@./])@([A-Za-z][A-Za-z0-9-]*)(\/\w)?/gu;

/** Turns code into spaces, so that every other character keeps its position. */
export const withoutCode = (text: string) =>
  text.replace(/```[^]*?(?:```|$)|`[^`\n]*`/g, (code) => " ".repeat(code.length));

/** The names that a text mentions outside code, in lower case. */
export function mentioned(text: string): string[] {
  const matches = [...withoutCode(text).matchAll(mentionPattern)];
  return matches.flatMap(([, , name = "", scope]) => (scope ? [] : [name.toLowerCase()]));
}
