import { openDialog } from "@/ui/dialog";
import { lazy } from "react";

// It opens from anywhere, but rarely, so it loads when first needed.
const NewProject = lazy(async () => ({ default: (await import("./new-project")).NewProject }));

export const newProject = () => openDialog(<NewProject />);
