import { openDialog } from "@/ui/dialog";
import { lazy } from "react";

// They open from anywhere, but rarely, so they load when first needed.
const AddAgent = lazy(async () => ({ default: (await import("./add-agent")).AddAgent }));
const Invite = lazy(async () => ({ default: (await import("./invite")).Invite }));

export const addAgent = () => openDialog(<AddAgent />);
export const invite = () => openDialog(<Invite />);
