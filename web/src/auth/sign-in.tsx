import { post, refused } from "@/api/call";
import { t } from "@/i18n";
import { TextField } from "@/ui/field";
import { Form, type Entries } from "@/ui/form";
import { Door } from "./door";

async function signIn(entries: Entries) {
  await post("/auth/login", { name: entries.text("name"), password: entries.exact("password") }).catch(
    (error: unknown) => {
      throw refused(error, "unauthenticated") ? new Error(t("The name or the password is wrong.")) : error;
    },
  );
  location.reload();
}

export function SignIn() {
  return (
    <Door
      title={t("Sign in to Team Board")}
      text={t("No password yet? Ask an owner for a link. On a new server, open the link that it printed.")}
    >
      <Form submit={t("Sign in")} onSubmit={signIn} wide>
        <TextField label={t("Name")} name="name" autoComplete="username" autoCapitalize="none" required autoFocus />
        <TextField label={t("Password")} name="password" type="password" autoComplete="current-password" required />
      </Form>
    </Door>
  );
}
