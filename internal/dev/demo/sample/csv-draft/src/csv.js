export function toCSV(rows) {
  return rows.map((row) => row.join(",")).join("\r\n");
}
