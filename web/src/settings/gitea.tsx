import { useRead } from "@/api/query";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { worded } from "@/i18n/wordings";
import { Copyable } from "@/ui/copy";
import { Section } from "@/ui/page";
import { Badge, Note } from "@/ui/status";

export function Gitea() {
  const { data: forge, error } = useRead("forge.get", {}, { fresh: true });
  return (
    <Section title="Gitea" actions={<Connection on={forge?.connected} />} card>
      {error && <Note tone="bad">{explain(error)}</Note>}
      {forge?.configured ? (
        <>
          <p className="wrap-anywhere">{[forge.url, forge.account].filter(Boolean).join(" · ")}</p>
          <Findings {...forge} />
        </>
      ) : (
        <>
          <p className="text-muted">
            {t(
              "To review in Gitea's pull requests, make a bot account there and restart the server with its token. Plain git needs no set-up.",
            )}
          </p>
          <Copyable
            label={t("Environment")}
            text={"TEAMBOARD_GITEA_URL=https://git.example.com\nTEAMBOARD_GITEA_TOKEN=…"}
          />
        </>
      )}
    </Section>
  );
}

export function Connection({ on }: { on?: boolean }) {
  return on ? <Badge tone="good">{t("Connected")}</Badge> : <Badge>{t("Not connected")}</Badge>;
}

export function Findings({ missing, warnings }: Pick<Schemas["RepoReport"], "missing" | "warnings">) {
  return [...missing, ...warnings].map((finding, index) => (
    <Note key={index} tone={index < missing.length ? "bad" : "warn"}>
      {worded(finding.wording, finding.text)}
    </Note>
  ));
}
