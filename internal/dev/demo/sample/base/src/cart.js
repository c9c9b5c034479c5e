import { books } from "./catalogue.js";

export function total(cart) {
  let sum = 0;
  for (const line of cart) {
    sum += books.find((book) => book.id === line.id).price * line.count;
  }
  return sum;
}
