import { books } from "./catalogue.js";

export function search(query) {
  return books.filter((book) => book.title.toLocaleLowerCase().includes(query.toLocaleLowerCase()));
}
