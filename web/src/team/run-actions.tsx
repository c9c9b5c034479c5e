import { call } from "@/api/call";
import { useMay } from "@/api/rights";
import type { Run } from "@/api/types";
import { t } from "@/i18n";
import { clearSent, useDraft } from "@/store";
import { Button } from "@/ui/button";
import { FormDialog, openDialog } from "@/ui/dialog";
import { TextArea, Tick } from "@/ui/field";
import { Navigation, Square } from "lucide-react";

export function RunActions({ run }: { run: Run }) {
  const [maySteer, mayStop] = [useMay("run.steer"), useMay("run.stop")];
  if (run.state !== "live") return null;
  return (
    <>
      {maySteer && run.lease_expires_at && run.kind !== "check" && (
        <Button icon={Navigation} onClick={() => openDialog(<Steer run={run} />)}>
          <span className="max-sm:sr-only">{t("Steer")}</span>
        </Button>
      )}
      {mayStop && (
        <Button icon={Square} look="danger" onClick={() => stop(run)}>
          <span className="max-sm:sr-only">{t("Stop")}</span>
        </Button>
      )}
    </>
  );
}

function Steer({ run: { id, member } }: { run: Run }) {
  const draft = `steer.${id}`;
  const [text, setText] = useDraft(draft);
  return (
    <FormDialog
      title={t("Steer {name}", { name: member })}
      submit={t("Send")}
      onSubmit={() => call("run.steer", { run: id, text: text.trim() }, draft).then(() => clearSent(draft, text))}
    >
      <TextArea
        label={t("Message")}
        value={text}
        onChange={(event) => setText(event.target.value)}
        hint={t("It interrupts the agent's turn, and is read at once.")}
        required
        autoFocus
      />
    </FormDialog>
  );
}

function stop({ id, member, kind }: Run) {
  openDialog(
    <FormDialog
      title={t("Stop this run of {name}?", { name: member })}
      submit={t("Stop")}
      onSubmit={(entries) => call("run.stop", { run: id, park: entries.ticked("park") })}
    >
      <p className="text-muted">{t("The work so far is saved. To keep an agent idle, pause it.")}</p>
      {kind === "work" && (
        <Tick
          name="park"
          label={t("Move the task to the backlog")}
          hint={t("Otherwise it can be taken again at once.")}
          defaultChecked
        />
      )}
    </FormDialog>,
  );
}
