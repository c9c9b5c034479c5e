export * from "./drafts";
export * from "./sent";
export { reread, stored, useStored } from "./stored";
export * from "./value";
