import { own, useOpenDraft } from "@/store";

/** Every field is kept, since a retry is known for one only if it asks for the very same task. */
interface NewTask {
  title: string;
  description: string;
  acceptance: string;
  project?: string;
  status?: "todo" | "backlog";
  priority?: number;
  assignee?: string;
  gated?: boolean;
  feature?: boolean;
}

const hasText = ({ title, description, acceptance }: NewTask) => !!(title || description || acceptance);

/** The draft of a subtask belongs to its parent, and any other to the project in which it was begun. */
export function useNewTaskDraft(project: string, parent?: string) {
  const name = parent ? `subtask.${parent}` : `task.${project}`;
  return { name, ...useOpenDraft(name, () => adopt(parent ? name : "task", name), hasText) };
}

/** The first release kept each text under a name of its own, for all projects at once. */
function adopt(old: string, name: string): NewTask {
  const draft = { title: "", description: "", acceptance: "" };
  for (const field of ["title", "description", "acceptance"] as const) {
    draft[field] = own<string>(`${old}.${field}`).get() ?? "";
    own(`${old}.${field}`).set(undefined);
  }
  if (hasText(draft)) own(name).set(draft);
  return draft;
}
