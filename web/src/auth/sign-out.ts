import { post } from "@/api/call";
import { forgetDrafts } from "@/store";

export async function signOut() {
  await post("/auth/logout", {});
  forgetDrafts();
  location.assign("/");
}
