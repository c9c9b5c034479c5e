import { post, refused } from "@/api/call";
import { t } from "@/i18n";
import { TextField } from "@/ui/field";
import { Form, type Entries } from "@/ui/form";
import { Pending } from "@/ui/status";
import { Door } from "./door";
import { useMethods } from "./provider";
import { ProviderForm } from "./provider-form";

async function signIn(entries: Entries) {
  await post("/auth/login", { name: entries.text("name"), password: entries.exact("password") }).catch(
    (error: unknown) => {
      throw refused(error, "unauthenticated") ? new Error(t("The name or the password is wrong.")) : error;
    },
  );
  location.reload();
}

export function SignIn() {
  const methods = useMethods();
  if (!methods.data)
    return (
      <main className="flex h-dvh">
        <Pending {...methods} />
      </main>
    );
  const { passwords, provider } = methods.data;
  const title = t("Sign in to Team Board");
  if (!passwords && !provider)
    return (
      <Door
        title={title}
        text={t(
          "Passwords are off, and this server was started without single sign-on. An owner can start it again with --oidc-issuer, or get in by running teamboard login-link on its host.",
        )}
      />
    );
  return (
    <Door
      title={title}
      text={
        provider
          ? t("New here? Ask an owner for a link. On a new server, open the link that it printed.")
          : t("No password yet? Ask an owner for a link. On a new server, open the link that it printed.")
      }
    >
      {provider && <ProviderForm provider={provider} orElse={passwords} />}
      {passwords && (
        <Form submit={t("Sign in")} onSubmit={signIn} wide>
          <TextField
            label={t("Name")}
            name="name"
            autoComplete="username"
            autoCapitalize="none"
            required
            autoFocus={!provider}
          />
          <TextField label={t("Password")} name="password" type="password" autoComplete="current-password" required />
        </Form>
      )}
    </Door>
  );
}
