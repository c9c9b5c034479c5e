import { call } from "@/api/call";
import { useAll } from "@/api/query";
import { newLinkCode } from "@/api/secrets";
import { useMay } from "@/api/rights";
import { useMe, useMembers } from "@/api/team";
import type { Schemas } from "@/api/types";
import { choice, input, part, several, type Field } from "@/edit/fields";
import { SettingsForm } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { Button, buttonClass } from "@/ui/button";
import { Copyable, showSecret } from "@/ui/copy";
import { confirmFirst } from "@/ui/dialog";
import { SelectField, TextField } from "@/ui/field";
import { Section } from "@/ui/page";
import { BridgeWarnings, isConnected, isCutOff } from "./bridge-health";
import { chatServices, type ChatService } from "./chat-services";
import { EventTypes } from "./event-types";
import { Connection } from "./forges";

type Bridge = Schemas["Bridge"];

export function Bridges() {
  const retired = new Set(useMembers().flatMap((member) => (member.disabled ? member.name : [])));
  const bridges = useAll("bridge.list", {}, { fresh: true }).items.filter((bridge) => !retired.has(bridge.member));
  return chatServices(bridges.map((bridge) => bridge.service)).map((service) => (
    <ServiceSection
      key={service.id}
      service={service}
      bridges={bridges.filter((bridge) => bridge.service === service.id)}
    />
  ));
}

function ServiceSection({ service, bridges }: { service: ChatService; bridges: Bridge[] }) {
  const mayConfigure = useMay("bridge.update");
  if (bridges.length === 0 && !mayConfigure) return null;
  return (
    <Section title={service.name} actions={<Connection on={bridges.some((bridge) => isConnected(bridge))} />} card>
      {bridges.length === 0 && service.start ? (
        <>
          <p className="text-muted">{service.start.text}</p>
          <Copyable label={t("Environment")} text={service.start.environment} />
        </>
      ) : (
        <OwnAccount service={service} />
      )}
      {mayConfigure &&
        bridges.map((bridge) => <BridgeSettings key={bridge.member} service={service} bridge={bridge} />)}
    </Section>
  );
}

function OwnAccount({ service }: { service: ChatService }) {
  const linked = useMe().identities.some((identity) => identity.startsWith(`${service.id}:`));
  async function link() {
    const { code } = await newLinkCode();
    showSecret(
      t("Link my account"),
      t("Send this to the bot in a private chat. The code works once."),
      `${service.link} ${code}`,
    );
  }
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      {linked
        ? t("Your {service} account is linked.", { service: service.name })
        : t("Link your account to answer and approve from {service}.", { service: service.name })}
      <Button onClick={link}>{t("Link my account")}</Button>
    </div>
  );
}

/** A zone has several names, and the browser lists only one of them. */
const zonesWith = (zone: string) => [...new Set([zone, ...Intl.supportedValuesOf("timeZone")])].filter(Boolean).sort();

const languageNames = { en: "English", ru: "Русский" };

const quietHours: Field<Schemas["QuietHours"], Schemas["QuietHours"] | null> = {
  label: t("Quiet hours"),
  show: (hours) => hours ?? { from: "", to: "" },
  read: (hours) => (hours.from && hours.to ? hours : null),
};

const reportTime: Field<Required<Schemas["ReportTime"]>, Schemas["ReportTime"] | null> = {
  label: t("Daily report at"),
  show: (time) => ({
    at: time?.at ?? "",
    timezone: time ? (time.timezone ?? "") : new Intl.DateTimeFormat().resolvedOptions().timeZone,
  }),
  read: (time) => (time.at ? time : null),
};

const fields = {
  language: choice(t("The bot's language"), languageNames),
  types: several(t("What to post")),
  quiet_hours: quietHours,
  report: reportTime,
};

function BridgeSettings({ service, bridge }: { service: ChatService; bridge: Bridge }) {
  const { member, room, account, setup_code: code } = bridge;
  const edit = useEdit(bridge, fields, { reads: "bridge.list" });
  const { language, types, quiet_hours: quiet, report } = edit.controls;
  const disconnect = () =>
    confirmFirst(
      service.disconnect,
      t("The bot stops posting there, and you get a new set-up code."),
      t("Disconnect"),
      () => call("bridge.update", { member, disconnect: true }),
    );
  return (
    <div className="flex flex-col gap-4 border-t pt-4">
      <BridgeWarnings bridge={bridge} />
      {room && <p>{service.mirrored(room.title || room.id)}</p>}
      {account && <p className="text-muted">{t("The bot is @{account}.", { account })}</p>}
      {code && !isCutOff(bridge) && (
        <div className="flex flex-col gap-2">
          <p>{service.invite}</p>
          <Copyable label={t("Set-up code")} text={`${service.connect} ${code}`} />
          {account && service.setUpLink && (
            <a
              href={service.setUpLink(account, code)}
              target="_blank"
              rel="noreferrer"
              className={`${buttonClass()} self-start`}
            >
              {t("Open in {service}", { service: service.name })}
            </a>
          )}
        </div>
      )}
      <SettingsForm
        edit={edit}
        onSave={(change) => call("bridge.update", { member, ...change })}
        aside={
          room && (
            <Button look="danger" onClick={disconnect}>
              {t("Disconnect")}
            </Button>
          )
        }
      >
        <div className="grid gap-4 sm:grid-cols-3">
          <SelectField {...input(language)} options={Object.entries(languageNames)} />
          <TextField {...input(part(quiet, "from", t("Quiet from")))} type="time" />
          <TextField {...input(part(quiet, "to", t("Quiet until")))} type="time" />
          <TextField {...input(part(report, "at", report.label))} hint={t("Leave it empty for none.")} type="time" />
          <SelectField
            {...input(part(report, "timezone", t("The report's time zone")))}
            className="sm:col-span-2"
            options={[
              ["", t("The server's")],
              ...zonesWith(report.value.timezone).map((name) => [name, name] as const),
            ]}
          />
        </div>
        <EventTypes {...types} />
      </SettingsForm>
    </div>
  );
}
