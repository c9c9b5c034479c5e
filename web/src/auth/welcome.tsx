import { post, refused } from "@/api/call";
import { useAnswer } from "@/api/query";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { claimDrafts } from "@/store";
import { buttonClass } from "@/ui/button";
import { Form, type Entries } from "@/ui/form";
import { Pending } from "@/ui/status";
import { useLocation } from "@tanstack/react-router";
import { useState } from "react";
import { Door } from "./door";
import { NameField, NewPasswordField } from "./fields";
import { useMethods } from "./provider";
import { ProviderForm } from "./provider-form";

/** Uses a one-time link. Its code follows "#", so that it reaches no server's log. */
export function Welcome() {
  const code = useLocation().hash;
  const link = useAnswer({
    queryKey: ["link", code],
    queryFn: () => post<Schemas["LinkInfo"]>("/auth/link", { code }),
  });
  const methods = useMethods();
  // The first owner's name serves whichever way they choose.
  const [name, setName] = useState("");

  if (refused(link.error, "unauthenticated", "not_found", "invalid")) {
    return (
      <Door
        title={t("This link no longer works")}
        text={t("A link works once. Sign in as usual, or ask an owner for a new link.")}
      >
        <a href="/" className={`${buttonClass("primary")} w-full`}>
          {t("Sign in")}
        </a>
      </Door>
    );
  }
  if (!link.data || !methods.data)
    return (
      <main className="flex h-dvh">
        <Pending {...(link.data ? methods : link)} />
      </main>
    );

  const { setup, member, direct } = link.data;
  const { passwords, provider } = methods.data;
  async function enter(entries: Entries) {
    await post("/auth/welcome", {
      code,
      name: setup ? name.trim() : undefined,
      password: direct ? undefined : entries.exact("password"),
    });
    claimDrafts(undefined);
    location.replace("/");
  }
  function explanation() {
    if (setup) return t("Create the owner's account. You can add people and agents next.");
    if (direct) return t("Passwords are off. This link signs you in once without one.");
    if (!provider) return t("Choose a password for the next time you sign in.");
    return passwords ? t("Choose how you will sign in.") : t("Link your account, and sign in with it from now on.");
  }
  const nameField = setup && (
    <NameField autoComplete="username" value={name} onChange={(event) => setName(event.target.value)} />
  );
  return (
    <Door title={setup ? t("Welcome to Team Board") : t("Welcome, {name}", { name: member })} text={explanation()}>
      {provider && !direct && (
        <ProviderForm provider={provider} input={{ code, name }} orElse={passwords}>
          {nameField}
        </ProviderForm>
      )}
      {direct && <Form submit={t("Continue")} onSubmit={enter} wide />}
      {passwords && (
        <Form submit={setup ? t("Create account") : t("Continue")} onSubmit={enter} wide>
          {(!provider && nameField) || <input hidden readOnly autoComplete="username" value={member ?? name} />}
          <NewPasswordField label={t("Password")} />
        </Form>
      )}
    </Door>
  );
}
