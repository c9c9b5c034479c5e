function cell(value) {
  const text = String(value);
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCSV(rows) {
  return rows.map((row) => row.map(cell).join(",")).join("\r\n");
}
