import { books } from "./catalogue.js";
import { toRow } from "./columns.js";
import { toCSV } from "./csv.js";

export function exportLink() {
  const href = URL.createObjectURL(new Blob([toCSV(books.map(toRow))], { type: "text/csv" }));
  return Object.assign(document.createElement("a"), { href, download: "books.csv", textContent: "Export" });
}
