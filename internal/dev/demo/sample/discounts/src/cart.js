import { books } from "./catalogue.js";
import { discountFor } from "./discounts.js";

export function total(cart, code = "") {
  let sum = 0;
  for (const line of cart) {
    sum += books.find((book) => book.id === line.id).price * line.count;
  }
  return sum - discountFor(code, sum);
}
