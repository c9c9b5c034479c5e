export * from "./drafts";
export { reread, stored, useStored } from "./stored";
export * from "./value";
