import { books } from "./catalogue.js";
import { toCSV } from "./csv.js";

export function exportLink() {
  const csv = toCSV(books.map((book) => [book.id, book.title, book.price]));
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  return Object.assign(document.createElement("a"), { href, download: "books.csv", textContent: "Export" });
}
