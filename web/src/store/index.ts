export * from "./drafts";
export * from "./open-draft";
export * from "./sent";
export { reread, stored, useStored } from "./stored";
export * from "./value";
