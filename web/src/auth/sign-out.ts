import { post } from "@/api/call";
import { t } from "@/i18n";
import { forgetDrafts, hasDrafts } from "@/store";
import { confirmFirst } from "@/ui/dialog";

export async function signOut() {
  if (!hasDrafts()) return leave();
  confirmFirst(t("Sign out?"), t("You have unsent drafts. Signing out removes them."), t("Sign out"), leave);
}

async function leave() {
  await post("/auth/logout", {});
  forgetDrafts();
  location.assign("/");
}
