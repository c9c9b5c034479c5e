import { t } from "@/i18n";
import { Copy } from "lucide-react";
import { Button } from "./button";
import { closeDialog, Dialog, openDialog } from "./dialog";
import { announce } from "./toast";

export async function copy(text: string) {
  if (!window.isSecureContext) throw new Error(t("Browsers copy only on HTTPS pages. Select the text and copy it."));
  await navigator.clipboard.writeText(text);
  announce(t("Copied"));
}

/** Text to paste elsewhere: a command, a link or a secret. */
export function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div role="group" aria-label={label} className="flex items-start gap-1 rounded-md border bg-sunken p-1">
      <code className="min-w-0 flex-1 px-2 py-1.25 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap select-all">
        {text}
      </code>
      <Button icon={Copy} label={t("Copy")} onClick={() => copy(text)} />
    </div>
  );
}

/** Shows something that the server will not show again. */
export function showSecret(title: string, text: string, secret: string) {
  openDialog(
    <Dialog title={title}>
      <p className="text-muted">{text}</p>
      <Copyable label={title} text={secret} />
      <Button look="primary" className="self-end" onClick={closeDialog}>
        {t("Done#finish")}
      </Button>
    </Dialog>,
  );
}
