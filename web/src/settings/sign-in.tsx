import { call, post, refused } from "@/api/call";
import { useRead } from "@/api/query";
import { useMay } from "@/api/rights";
import { newLoginLink } from "@/api/secrets";
import type { Schemas } from "@/api/types";
import { NewPasswordField } from "@/auth/fields";
import { goToProvider } from "@/auth/provider";
import { t } from "@/i18n";
import { AccountRow } from "@/team/account";
import { Button } from "@/ui/button";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { Section } from "@/ui/page";
import { Row } from "@/ui/rows";
import { announce } from "@/ui/toast";

export function SignInSettings() {
  const signIn = useRead("signin.get", {}).data;
  const mayUpdate = useMay("signin.update");
  if (!signIn) return null;
  const { member, passwords, provider, account } = signIn;
  return (
    <Section title={t("Signing in")} text={passwords ? undefined : t("Passwords are turned off on this board.")}>
      <ul className="card divide-y empty:hidden">
        {passwords && (
          <Row title={t("Password")}>
            {signIn.has_password ? (
              <Button onClick={changePassword}>{t("Change password")}</Button>
            ) : (
              <Button onClick={() => setPassword(member)}>{t("Set a password")}</Button>
            )}
          </Row>
        )}
        {(provider || account) && (
          <AccountRow
            signIn={signIn}
            absent={passwords ? t("Link one to use single sign-on.") : t("Link one now, or you cannot sign in again.")}
          >
            {provider && (
              <Button onClick={() => goToProvider({ link: true })}>{account ? t("Replace") : t("Link account")}</Button>
            )}
          </AccountRow>
        )}
        {mayUpdate && (provider || !passwords) && <Passwords {...signIn} />}
      </ul>
    </Section>
  );
}

function Passwords({ passwords, provider, unlinked }: Schemas["SignIn"]) {
  const without = unlinked && t("No linked account yet: {names}.", { names: unlinked.join(", ") });
  const turnOff = () =>
    confirmFirst(
      t("Turn passwords off?"),
      [
        t("Everyone will sign in through {provider}. Browsers that are signed in stay so.", { provider }),
        without,
        t("If the provider fails, teamboard login-link on the server's host lets an owner in."),
      ]
        .filter(Boolean)
        .join(" "),
      t("Turn off"),
      () => call("signin.update", { passwords: false }),
    );
  return (
    <Row
      title={t("Passwords for everyone")}
      detail={provider ? without : t("This server has no single sign-on, so nobody can sign in without a link.")}
    >
      {passwords ? (
        <Button onClick={turnOff}>{t("Turn off")}</Button>
      ) : (
        <Button onClick={() => call("signin.update", { passwords: true })}>{t("Turn on")}</Button>
      )}
    </Row>
  );
}

/** A first password is set as an invited person sets theirs, with a link. */
function setPassword(member: string) {
  async function set(entries: Entries) {
    const { url } = await newLoginLink(member);
    await post("/auth/welcome", { code: new URL(url).hash.slice(1), password: entries.exact("password") });
    // That began a new session, which the socket does not have.
    location.reload();
  }
  openDialog(
    <FormDialog title={t("Set a password")} submit={t("Save")} onSubmit={set}>
      <NewPasswordField label={t("New password")} />
    </FormDialog>,
  );
}

function changePassword() {
  async function change(entries: Entries) {
    await post("/auth/password", { old: entries.exact("old"), new: entries.exact("password") }).catch(
      (error: unknown) => {
        throw refused(error, "unauthenticated") ? new Error(t("The current password is wrong.")) : error;
      },
    );
    announce(t("Password changed. Your other browsers are signed out."));
  }
  openDialog(
    <FormDialog title={t("Change password")} submit={t("Save")} onSubmit={change}>
      <TextField
        label={t("Current password")}
        name="old"
        type="password"
        autoComplete="current-password"
        required
        autoFocus
      />
      <NewPasswordField label={t("New password")} />
    </FormDialog>,
  );
}
