import { call } from "@/api/call";
import { useAll, usePages } from "@/api/query";
import { useMay, useMayFor, useMayTalk, useWorkers } from "@/api/rights";
import type { Member } from "@/api/types";
import { Talk } from "@/chat/talk";
import { canWake } from "@/chat/wakes";
import { t } from "@/i18n";
import { hostIdentities } from "@/api/hosts";
import { Button } from "@/ui/button";
import { FormDialog, openDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import { NotFound, PendingPage } from "@/ui/missing";
import { Body, Page, Section } from "@/ui/page";
import { Row, Rows } from "@/ui/rows";
import { Link, useParams } from "@tanstack/react-router";
import { Plus, Trash2 } from "lucide-react";
import { MemberAccount } from "./account";
import { MemberHeading } from "./member-heading";
import { RunnerProblems } from "./problems";
import { RightsForm } from "./rights-form";
import { RunRow } from "./run-row";
import { Tokens } from "./tokens";

export function MemberPage() {
  const name = useParams({ from: "/app/team/$member" }).member.toLowerCase();
  const members = useAll("member.list", {});
  const member = members.items.find((member) => member.name === name);
  const may = useMayFor(name);
  const [workers, mayTalk] = [useWorkers(), useMayTalk()];
  const [tokens, links] = [useMay("token.list"), useMay("member.link")];
  if (!member)
    return members.isPending || members.error || members.hasMore ? (
      <PendingPage title={name} read={members} />
    ) : (
      <NotFound />
    );
  return (
    <Page title={name} parent={<Link to="/team">{t("Team")}</Link>}>
      <Body key={name}>
        <MemberHeading member={member} />
        <RunnerProblems members={[member]} />
        {mayTalk && canWake(workers, member) && <Talk agent={name} />}
        {member.kind !== "bridge" && <Runs name={name} />}
        {may("edit") && <RightsForm member={member} />}
        {may("unlink_account") && member.kind === "human" && <MemberAccount name={name} />}
        {tokens && <Tokens member={member} />}
        {links && member.kind !== "bridge" && <Identities member={member} />}
      </Body>
    </Page>
  );
}

function Runs({ name }: { name: string }) {
  const runs = usePages("run.list", { member: name, limit: 8 });
  return (
    <Section title={t("Runs")}>
      <div className="card flex flex-col p-1.5">
        {runs.items.map((run) => (
          <RunRow key={run.id} run={run} by="task" />
        ))}
        {runs.items.length === 0 && (
          <p className="p-2 text-muted">
            {runs.isPending ? t("Loading") : t("No runs yet. Each task taken makes one.")}
          </p>
        )}
        {runs.hasMore && (
          <Button look="ghost" onClick={runs.loadMore}>
            {t("Show more")}
          </Button>
        )}
      </div>
    </Section>
  );
}

function Identities({ member: { name, identities } }: { member: Member }) {
  function add() {
    openDialog(
      <FormDialog
        title={t("Link an account")}
        submit={t("Add")}
        onSubmit={(entries) => call("member.link", { member: name, identity: entries.text("identity") })}
      >
        <TextField
          label={t("Account")}
          name="identity"
          placeholder={hostIdentities[0]}
          hint={t("Such as {accounts}, telegram:123456, or mattermost: and the user ID.", {
            accounts: hostIdentities.join(", "),
          })}
          required
          autoFocus
        />
      </FormDialog>,
    );
  }
  return (
    <Section
      title={t("Linked accounts")}
      actions={
        <Button icon={Plus} onClick={add}>
          {t("Link an account")}
        </Button>
      }
    >
      <Rows empty={t("Link an account, and its verdicts in a forge, Telegram or Mattermost count as this member's.")}>
        {identities.map((identity) => (
          <Row key={identity} title={identity}>
            <Button
              icon={Trash2}
              label={t("Remove {name}", { name: identity })}
              onClick={() => call("member.unlink", { member: name, identity })}
            />
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
