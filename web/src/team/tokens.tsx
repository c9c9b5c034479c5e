import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useAll } from "@/api/query";
import { newToken } from "@/api/secrets";
import type { Member, Schemas } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { refresh } from "@/live/refresh";
import { Button } from "@/ui/button";
import { showSecret } from "@/ui/copy";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextField, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { Section } from "@/ui/page";
import { Row, Rows } from "@/ui/rows";
import { Badge } from "@/ui/status";
import { Plus, Trash2 } from "lucide-react";

export function Tokens({ member }: { member: Member }) {
  const tokens = useAll("token.list", { member: member.name }, { fresh: true });
  return (
    <Section
      title={t("Tokens")}
      actions={
        <Button icon={Plus} onClick={() => add(member)}>
          {t("New token")}
        </Button>
      }
    >
      <Rows empty={t("A token lets a script, an MCP client or a voice assistant act as this member.")}>
        {tokens.items.map((token) => (
          <Row key={token.id} title={token.label} detail={moment(token.created_at)}>
            {token.delegate && <Badge tone="accent">{t("Delegate")}</Badge>}
            <Button icon={Trash2} label={t("Revoke {name}", { name: token.label })} onClick={() => revoke(token)} />
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

function add({ name, kind }: Member) {
  async function create(entries: Entries) {
    const { token } = await newToken({
      member: name,
      label: entries.text("label"),
      delegate: entries.ticked("delegate"),
    });
    refresh("token.list");
    showSecret(t("New token"), t("Copy it now. It is shown only this once."), token);
  }
  openDialog(
    <FormDialog title={t("New token")} submit={t("Create token")} onSubmit={create}>
      <TextField label={t("What it is for")} name="label" {...limits.tokenLabel} required autoFocus />
      {kind === "human" && (
        <Tick
          name="delegate"
          label={t("Delegate")}
          hint={t(
            "For a voice assistant: it speaks and plans as this person, but cannot approve, grant or administer.",
          )}
        />
      )}
    </FormDialog>,
  );
}

function revoke({ id, label }: Schemas["Token"]) {
  confirmFirst(
    t("Revoke {name}", { name: label }),
    t("Whatever uses this token is disconnected at once."),
    t("Revoke"),
    () => call("token.revoke", { id }).then(() => refresh("token.list")),
  );
}
