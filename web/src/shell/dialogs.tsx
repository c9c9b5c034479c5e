import { NewTask, type NewTaskProps } from "@/task/new-task";
import { openDialog } from "@/ui/dialog";
import { lazy } from "react";

// The dialogs that open from anywhere. The rare ones load when first needed; a new task must catch the very next key.
const NewProject = lazy(async () => ({ default: (await import("@/project/new-project")).NewProject }));
const AddAgent = lazy(async () => ({ default: (await import("@/team/add-agent")).AddAgent }));
const Invite = lazy(async () => ({ default: (await import("@/team/invite")).Invite }));

export const newTask = (props: NewTaskProps = {}) => openDialog(<NewTask {...props} />);
export const newProject = () => openDialog(<NewProject />);
export const addAgent = () => openDialog(<AddAgent />);
export const invite = () => openDialog(<Invite />);
