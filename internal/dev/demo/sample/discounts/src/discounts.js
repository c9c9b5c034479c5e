const codes = new Map([
  ["WELCOME", { percent: 10, minimum: 0 }],
  ["SHELF", { percent: 20, minimum: 5000 }],
]);

// Amounts are in cents, and a discount rounds in the buyer's favour.
export function discountFor(code, sum) {
  const offer = codes.get(code.trim().toUpperCase());
  if (!offer || sum < offer.minimum) {
    return 0;
  }
  return Math.ceil((sum * offer.percent) / 100);
}
