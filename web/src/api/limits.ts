/** What the server accepts in a field, as an input's attributes. cases/limits.json holds both sides to them. */
export const limits = {
  memberName: { pattern: "[A-Za-z][A-Za-z0-9\\-]{0,31}" },
  projectKey: { pattern: "[A-Za-z][A-Za-z0-9]{1,9}" },
  templateName: { pattern: "[A-Za-z][A-Za-z0-9\\-]{0,63}" },
  projectName: { maxLength: 300 },
  title: { maxLength: 300 },
  filter: { maxLength: 300 },
  search: { maxLength: 300 },
  intakeLabel: { maxLength: 100 },
  tokenLabel: { maxLength: 100 },
  approvals: { type: "number", min: 0, max: 10 },
  attempts: { type: "number", min: 1, max: 1000 },
  wakes: { type: "number", min: 0, max: 1000 },
  dailyRuns: { type: "number", min: 0, max: 1_000_000_000 },
  dailyTasks: { type: "number", min: 0, max: 1_000_000_000 },
  dailyCost: { type: "number", min: 0, step: "any" },
};

export const minPasswordLength = 8;
/** The most items that a page may be asked for. */
export const maxPage = 200;
/** Where task.count stops counting. */
export const maxCount = 1000;
/** The label that the server puts on the root task of each started template. */
export const workflowLabel = "workflow";
