import { stored } from "@/store";

/** Unset, the theme follows the system. */
export const theme = stored<"light" | "dark">("theme");

const apply = () => (document.documentElement.dataset.theme = theme.get() ?? "system");
theme.subscribe(apply);
apply();
