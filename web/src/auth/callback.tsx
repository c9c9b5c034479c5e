import { post } from "@/api/call";
import { useAnswer } from "@/api/query";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { claimDrafts } from "@/store";
import { buttonClass } from "@/ui/button";
import { Note, Pending } from "@/ui/status";
import { Door } from "./door";
import { takePageLeft } from "./provider";

/** Hands the provider's answer to the server. It returns only what went wrong, since an answer is never tried twice. */
async function finish() {
  const query = new URLSearchParams(location.search);
  const [state, code, error] = ["state", "code", "error"].map((name) => query.get(name) ?? "");
  const page = takePageLeft();
  try {
    await post("/auth/oidc/finish", { state, code, error });
  } catch (refusal) {
    return { reason: explain(refusal), back: page.href };
  }
  const invited = page.pathname === "/welcome";
  if (invited) claimDrafts(undefined);
  location.replace(invited ? "/" : page);
  return null;
}

/** The page to which the provider sends a browser back. */
export function Callback() {
  const failure = useAnswer({ queryKey: ["callback"], queryFn: finish }).data;
  if (!failure)
    return (
      <main className="flex h-dvh">
        <Pending />
      </main>
    );
  return (
    <Door title={t("Single sign-on did not work")}>
      <Note tone="bad">{failure.reason}</Note>
      <a href={failure.back} className={`${buttonClass("primary")} h-9! w-full`}>
        {t("Go back")}
      </a>
    </Door>
  );
}
