export function toRow(book) {
  return [book.id, book.title, book.price];
}
