import { call } from "@/api/call";
import { useMay } from "@/api/team";
import type { Run } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextArea } from "@/ui/field";
import { Navigation, Square } from "lucide-react";

export function RunActions({ run }: { run: Run }) {
  if (!useMay("manager") || run.state !== "live") return null;
  return (
    <>
      {run.lease_expires_at && run.kind !== "check" && (
        <Button icon={Navigation} onClick={() => steer(run)}>
          <span className="max-sm:sr-only">{t("Steer")}</span>
        </Button>
      )}
      <Button icon={Square} look="danger" onClick={() => stop(run)}>
        <span className="max-sm:sr-only">{t("Stop")}</span>
      </Button>
    </>
  );
}

function steer({ id, member }: Run) {
  openDialog(
    <FormDialog
      title={t("Steer {name}", { name: member })}
      submit={t("Send")}
      onSubmit={(entries) => call("run.steer", { run: id, text: entries.text("text") })}
    >
      <TextArea
        label={t("Message")}
        name="text"
        hint={t("It interrupts the agent's turn, and is read at once.")}
        required
        autoFocus
      />
    </FormDialog>,
  );
}

function stop({ id, member }: Run) {
  const consequence = t("The work so far is saved, and the task can be taken again. To keep an agent idle, pause it.");
  confirmFirst(t("Stop this run of {name}?", { name: member }), consequence, t("Stop"), () =>
    call("run.stop", { run: id }),
  );
}
