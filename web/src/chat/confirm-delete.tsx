import { call } from "@/api/call";
import { useRead } from "@/api/query";
import { t } from "@/i18n";
import { FormDialog } from "@/ui/dialog";
import { Tick } from "@/ui/field";
import { Lookup } from "@/ui/lookup";

export function ConfirmDelete({ seq }: { seq: number }) {
  return (
    <FormDialog
      title={t("Delete this message?")}
      submit={t("Delete")}
      onSubmit={(entries) => call("chat.delete", { seq, replies: entries.all("replies").map(Number) })}
    >
      <p className="text-muted">
        {t(
          "Its text and attachments are erased for everyone, with the quotations of it and the transcripts of the runs that read it. This cannot be undone. If it held a secret, change the secret too.",
        )}
      </p>
      <Replies seq={seq} />
    </FormDialog>
  );
}

/** A reply may repeat a secret that is too short to be recognised, so only a reader can tell. */
function Replies({ seq }: { seq: number }) {
  const read = useRead("chat.replies", { seq }, { fresh: true });
  if (!read.data || !read.isFetchedAfterMount || read.error) {
    return <Lookup read={read} waiting={t("Looking for replies…")} failed={t("The replies could not be looked up.")} />;
  }
  if (read.data.items.length === 0) return null;
  return (
    <fieldset className="flex min-w-0 flex-col gap-3">
      <legend className="mb-3 font-medium">
        {t("These replies may repeat it. Those that are ticked are deleted too.")}
      </legend>
      {read.data.items.map(({ seq, author, text, by_agent, may_delete }) => (
        <Tick
          key={seq}
          name="replies"
          value={seq}
          label={may_delete ? author : t("{name}: only they or an owner can delete this", { name: author })}
          hint={text}
          defaultChecked={by_agent}
          disabled={!may_delete}
          className="wrap-anywhere"
        />
      ))}
    </fieldset>
  );
}
