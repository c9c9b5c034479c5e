import { useRead } from "@/api/query";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { worded } from "@/i18n/wordings";
import { Copyable } from "@/ui/copy";
import { Section } from "@/ui/page";
import { Badge, Note } from "@/ui/status";
import { hosts } from "@/api/hosts";

export function Forges() {
  const { data, error } = useRead("forge.list", {}, { fresh: true });
  return Object.entries(hosts).map(([kind, { name, environment }]) => {
    const forge = data?.items.find((item) => item.forge === kind);
    return (
      <Section key={kind} title={name} actions={data && <Connection on={forge?.connected} />} card>
        {error && <Note tone="bad">{explain(error)}</Note>}
        {forge && (
          <>
            <p className="wrap-anywhere">{[forge.url, forge.account].filter(Boolean).join(" · ")}</p>
            <Findings {...forge} />
          </>
        )}
        {data && !forge && (
          <>
            <p className="text-muted">
              {t(
                "To review pull requests in {name}, make a bot account there and restart the server with its token. Plain git needs no set-up.",
                { name },
              )}
            </p>
            <Copyable label={t("Environment for {name}", { name })} text={environment} />
          </>
        )}
      </Section>
    );
  });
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
