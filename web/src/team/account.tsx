import { call } from "@/api/call";
import { useRead } from "@/api/query";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { confirmFirst } from "@/ui/dialog";
import { Section } from "@/ui/page";
import { Row } from "@/ui/rows";
import { Unlink } from "lucide-react";
import type { ReactNode } from "react";

/** A person's account for single sign-on, on their page. Only they can link one. */
export function MemberAccount({ name }: { name: string }) {
  const signIn = useRead("signin.get", { member: name }).data;
  if (!signIn?.provider && !signIn?.account) return null;
  return (
    <Section title={t("Single sign-on")}>
      <ul className="card">
        <AccountRow signIn={signIn} absent={t("They link one in their settings, or with a new sign-in link.")} />
      </ul>
    </Section>
  );
}

interface Props {
  signIn: Schemas["SignIn"];
  /** What to do about having no account. */
  absent: string;
  children?: ReactNode;
}

export function AccountRow({ signIn: { member, account, provider }, absent, children }: Props) {
  if (!account)
    return (
      <Row title={t("No account at {provider} is linked", { provider })} detail={absent}>
        {children}
      </Row>
    );
  const label = account.label ?? account.subject;
  const unlink = () =>
    confirmFirst(
      t("Unlink {account}?", { account: label }),
      t("This account will no longer sign in as {name}, who is also signed out of every other browser.", {
        name: member,
      }),
      t("Unlink"),
      () => call("signin.unlink", { member }),
    );
  return (
    <Row
      title={label}
      detail={t(
        account.usable ? "At {issuer}, with the id {subject}" : "At {issuer}, which this server no longer uses",
        {
          issuer: account.issuer,
          subject: account.subject,
        },
      )}
    >
      {children}
      <Button icon={Unlink} label={t("Unlink {account}", { account: label })} onClick={unlink} />
    </Row>
  );
}
