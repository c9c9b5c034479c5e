export const books = [
  { id: 1, title: "Frankenstein", price: 850 },
  { id: 2, title: "Moby-Dick; or, The Whale", price: 1200 },
  { id: 3, title: "Война и мир", price: 1900 },
];
