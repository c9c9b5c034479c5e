import { t } from "@/i18n";
import { complain } from "../toast";

/** What can be clicked on a page. Dialogs and menus lie outside it, and no event moves them. */
export const controls = "main :is(a, button, summary, label, input)";

export const controlAt = (target: EventTarget | null) =>
  target instanceof Element ? target.closest<HTMLElement>(controls) : null;

export function refuseClick(event: Event) {
  event.preventDefault();
  event.stopPropagation();
  complain(new Error(t("The page changed just before your click, so nothing was done. Look again.")));
}
