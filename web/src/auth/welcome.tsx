import { post, refused } from "@/api/call";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { claimDrafts } from "@/store";
import { buttonClass } from "@/ui/button";
import { Form, type Entries } from "@/ui/form";
import { Pending } from "@/ui/status";
import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { Door } from "./door";
import { NameField, NewPasswordField } from "./fields";

/** Uses a one-time link. Its code follows "#", so that it reaches no server's log. */
export function Welcome() {
  const code = useLocation().hash;
  const link = useQuery({ queryKey: ["link", code], queryFn: () => post<Schemas["LinkInfo"]>("/auth/link", { code }) });

  if (refused(link.error, "unauthenticated", "not_found", "invalid")) {
    return (
      <Door
        title={t("This link no longer works")}
        text={t("A link works once. Sign in with your password, or ask an owner for a new link.")}
      >
        <a href="/" className={`${buttonClass("primary")} w-full`}>
          {t("Sign in")}
        </a>
      </Door>
    );
  }
  if (!link.data)
    return (
      <main className="flex h-dvh">
        <Pending {...link} />
      </main>
    );

  const { setup, member } = link.data;
  async function enter(entries: Entries) {
    await post("/auth/welcome", {
      code,
      name: setup ? entries.text("name") : undefined,
      password: entries.exact("password"),
    });
    claimDrafts(undefined);
    location.replace("/");
  }
  return (
    <Door
      title={setup ? t("Welcome to Team Board") : t("Welcome, {name}", { name: member })}
      text={
        setup
          ? t("Create the owner's account. You can add people and agents next.")
          : t("Choose a password for the next time you sign in.")
      }
    >
      <Form submit={setup ? t("Create account") : t("Continue")} onSubmit={enter} wide>
        {setup ? (
          <NameField autoComplete="username" />
        ) : (
          <input hidden readOnly autoComplete="username" value={member} />
        )}
        <NewPasswordField label={t("Password")} />
      </Form>
    </Door>
  );
}
