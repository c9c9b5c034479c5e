/** Reads what the Go test that drives the browser has put in the environment. */
export function setting(name: string) {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}
