import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { Button } from "./button";
import { useHoldForm } from "./form";
import { Note } from "./status";

interface Props {
  read: { error: Error | null; refetch: () => unknown };
  waiting: string;
  failed: string;
}

/** Stands in a form for what its reader must see before confirming, and holds the form until then. */
export function Lookup({ read: { error, refetch }, waiting, failed }: Props) {
  useHoldForm(true);
  if (!error) return <Note>{waiting}</Note>;
  return (
    <Note tone="bad">
      <p>
        {failed} {explain(error)}
      </p>
      <Button className="mt-2 text-ink" onClick={() => void refetch()}>
        {t("Try again")}
      </Button>
    </Note>
  );
}
