import { expect, test } from "vitest";
import { keepPlaces } from "./places";

/** A capital letter is an item that has gone. */
const places = (text: string) =>
  [...text].map((letter) => ({ key: letter.toLowerCase(), item: null, gone: letter !== letter.toLowerCase() }));

test.each([
  ["an item that left keeps its place", "abc", "ac", "aBc"],
  ["a new one joins at the end", "bc", "abc", "bca"],
  ["a new order waits", "abc", "cba", "abc"],
  ["an item that returns has its old place", "Abc", "bca", "abc"],
  ["all of it at once", "abc", "dca", "aBcd"],
])("%s", (_, shown, latest, expected) => {
  expect(keepPlaces(places(shown), places(latest))).toEqual(places(expected));
});
