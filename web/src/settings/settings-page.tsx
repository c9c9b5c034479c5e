import { call } from "@/api/call";
import { useRead } from "@/api/query";
import { useMay, useMayOnBoard } from "@/api/rights";
import { useMe, useTeam } from "@/api/team";
import { chooseLanguage, chosenLanguage, t, type Language } from "@/i18n";
import { useStore } from "@/store";
import { Tokens } from "@/team/tokens";
import { Segments } from "@/ui/field";
import { Body, Page, Section } from "@/ui/page";
import { Picker } from "@/ui/picker";
import { Row } from "@/ui/rows";
import { theme } from "@/ui/theme";
import { complain } from "@/ui/toast";
import { ArchivedProjects } from "./archive";
import { Bridges } from "./bridges";
import { Callbacks } from "./callbacks";
import { Forges } from "./forges";
import { Retention } from "./retention";
import { SignInSettings } from "./sign-in";

export function SettingsPage() {
  const me = useMe();
  return (
    <Page title={t("Settings")}>
      <Body>
        <Preferences />
        <SignInSettings />
        <TeamRoom />
        {useMay("retention.get") && <Retention />}
        <ArchivedProjects />
        <Bridges />
        {useMay("forge.list") && <Forges />}
        {useMay("token.list") && <Tokens member={me} />}
        {useMay("callback.list") && <Callbacks />}
      </Body>
    </Page>
  );
}

function Preferences() {
  const themes = [
    { value: "", label: t("Auto") },
    { value: "light", label: t("Light") },
    { value: "dark", label: t("Dark") },
  ] as const;
  const languages = [themes[0], { value: "en", label: "English" }, { value: "ru", label: "Русский" }] as const;
  return (
    <Section title={t("You")}>
      <ul className="card divide-y">
        <Row title={t("Theme")}>
          <Segments
            label={t("Theme")}
            options={themes}
            value={useStore(theme) ?? ""}
            onChange={(value) => theme.set(value || undefined)}
          />
        </Row>
        <Row title={t("Language")}>
          <Segments<Language | "">
            label={t("Language")}
            options={languages}
            value={chosenLanguage.get() ?? ""}
            onChange={(value) => chooseLanguage(value || undefined)}
          />
        </Row>
      </ul>
    </Section>
  );
}

function TeamRoom() {
  const board = useRead("board.get", {}).data;
  const agents = useTeam().filter((member) => member.kind === "agent");
  const options = [{ value: "", name: t("Nobody") }, ...agents.map(({ name }) => ({ value: name, name }))];
  return (
    <Section
      title={t("Team")}
      text={t("Policy, budgets, the repository, import and export are in each project's settings.")}
    >
      <ul className="card divide-y">
        <Row title={t("Responder")} detail={t("The agent that answers when people mention nobody.")}>
          <Picker
            label={t("Responder")}
            options={options}
            value={board?.responder ?? ""}
            disabled={!useMayOnBoard("name_responder")}
            onPick={(name) =>
              void call("board.update", {
                responder: name || null,
                expect: { responder: board?.responder ?? null },
              }).catch(complain)
            }
          />
        </Row>
        <Row
          title={t("Server")}
          detail={board && [board.public_url, board.timezone, board.version].filter(Boolean).join(" · ")}
        >
          <a href="/api/v1/openapi.json" className="link px-1">
            OpenAPI
          </a>
          <a href="/skill.md" className="link px-1">
            skill.md
          </a>
        </Row>
      </ul>
    </Section>
  );
}
