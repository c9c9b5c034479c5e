import { call } from "@/api/call";
import { useAll } from "@/api/query";
import { newCallback } from "@/api/secrets";
import { useTeam } from "@/api/team";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { worded } from "@/i18n/wordings";
import { refresh } from "@/live/refresh";
import { Button } from "@/ui/button";
import { showSecret } from "@/ui/copy";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { SelectField, TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { Section } from "@/ui/page";
import { Row, Rows } from "@/ui/rows";
import { Badge } from "@/ui/status";
import { Plus, RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { EventTypes } from "./event-types";

const states = {
  active: <Badge tone="good">{t("Active")}</Badge>,
  retrying: <Badge tone="warn">{t("Retrying")}</Badge>,
  failed: <Badge tone="bad">{t("Given up")}</Badge>,
};
const reread = () => refresh("callback.list");

export function Callbacks() {
  const callbacks = useAll("callback.list", {}, { fresh: true }).items;
  return (
    <Section
      title={t("Callbacks")}
      actions={
        <Button icon={Plus} onClick={() => openDialog(<NewCallback />)}>
          {t("New callback")}
        </Button>
      }
    >
      <Rows empty={t("A callback posts a member's events to a URL, for agents that hold no socket.")}>
        {callbacks.map(({ id, url, member, state, last_error, wording, delivered_at }) => (
          <Row
            key={id}
            title={url}
            detail={[
              member,
              delivered_at && t("Last delivered {time}", { time: moment(delivered_at) }),
              worded(wording, last_error),
            ]
              .filter(Boolean)
              .join(" · ")}
          >
            {states[state]}
            {state !== "active" && (
              <Button
                icon={RotateCw}
                label={t("Try again")}
                onClick={() => call("callback.resume", { id }).then(reread)}
              />
            )}
            <Button
              icon={Trash2}
              label={t("Remove {name}", { name: url })}
              onClick={() =>
                confirmFirst(t("Remove this callback?"), url, t("Remove"), () =>
                  call("callback.delete", { id }).then(reread),
                )
              }
            />
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

function NewCallback() {
  const [types, setTypes] = useState<string[]>([]);
  async function create(entries: Entries) {
    const { secret } = await newCallback({
      member: entries.text("member"),
      url: entries.text("url"),
      types,
    });
    reread();
    showSecret(t("Signing secret"), t("Copy it now. It is shown only this once."), secret);
  }
  return (
    <FormDialog title={t("New callback")} submit={t("Add")} onSubmit={create}>
      <TextField label="URL" name="url" type="url" required autoFocus />
      <SelectField label={t("Member")} name="member" options={useTeam().map(({ name }) => [name, name])} />
      <EventTypes label={t("What to post (everything, if none is ticked)")} value={types} onChange={setTypes} />
    </FormDialog>
  );
}
