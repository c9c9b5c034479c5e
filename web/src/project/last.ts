import { stored } from "@/store";

/** The key of the project whose board was seen last. */
export const lastProject = stored<string>("project");
