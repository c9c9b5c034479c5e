import { refused } from "@/api/call";
import { t } from "@/i18n";
import { Link } from "@tanstack/react-router";
import { Compass } from "lucide-react";
import { buttonClass } from "./button";
import { Page } from "./page";
import { Empty, Pending } from "./status";

export function NotFound() {
  return (
    <Missing
      title={t("There is no such page")}
      text={t("The link may be wrong, or lead to a project that you cannot see.")}
    />
  );
}

/** A page that says why its subject is not there. */
export function Missing({ title, text }: { title: string; text: string }) {
  return (
    <Page title={t("Not found")}>
      <Empty icon={Compass} title={title} text={text}>
        <Link to="/" className={buttonClass()}>
          {t("Go to the board")}
        </Link>
      </Empty>
    </Page>
  );
}

/** A whole page whose subject has not loaded. */
export function PendingPage({ title, read }: { title: string; read: { error: unknown; refetch: () => unknown } }) {
  if (refused(read.error, "not_found")) return <NotFound />;
  return (
    <Page title={title}>
      <Pending error={read.error} refetch={read.refetch} />
    </Page>
  );
}
