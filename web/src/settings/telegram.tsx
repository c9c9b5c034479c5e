import { call } from "@/api/call";
import { useAll } from "@/api/query";
import { useMay } from "@/api/rights";
import { useMe } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Button, buttonClass } from "@/ui/button";
import { Copyable, showSecret } from "@/ui/copy";
import { confirmFirst } from "@/ui/dialog";
import { SelectField, TextField } from "@/ui/field";
import { SaveForm, type Entries } from "@/ui/form";
import { Section } from "@/ui/page";
import { Note } from "@/ui/status";
import { EventTypes, eventTypeNames } from "./event-types";
import { Connection } from "./gitea";

type Bridge = Schemas["Bridge"];

const warningTexts: Record<string, string | undefined> = {
  privacy_mode: t(
    "Privacy mode hides the group's messages from the bot. Make it an admin, or turn the mode off in @BotFather.",
  ),
  cannot_post: t("The bot may not post in the group. Give it that right."),
  no_topics: t("The bot may not manage topics, so all projects share one. Give it that right."),
  another_poller: t("Another program is using this bot's token. Stop it, or make a new bot."),
};

export function Telegram() {
  const bridges = useAll("bridge.list", {}, { fresh: true }).items;
  const mayConfigure = useMay("bridge.update");
  if (bridges.length === 0 && !mayConfigure) return null;
  return (
    <Section title="Telegram" actions={<Connection on={bridges.some((bridge) => bridge.online && bridge.room)} />} card>
      {bridges.length === 0 ? (
        <>
          <p className="text-muted">
            {t(
              "Follow the team, answer it and approve its work from a group. Make a bot with @BotFather, and restart the server with its token.",
            )}
          </p>
          <Copyable label={t("Environment")} text="TEAMBOARD_TELEGRAM_TOKEN=…" />
        </>
      ) : (
        <OwnAccount />
      )}
      {mayConfigure && bridges.map((bridge) => <BridgeSettings key={bridge.member} bridge={bridge} />)}
    </Section>
  );
}

function OwnAccount() {
  const linked = useMe().identities.some((identity) => identity.startsWith("telegram:"));
  async function link() {
    const { code } = await call("member.link_code", {});
    showSecret(
      t("Link my account"),
      t("Send this to the bot in a private chat. The code works once."),
      `/link ${code}`,
    );
  }
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      {linked ? t("Your Telegram account is linked.") : t("Link your account to answer and approve from Telegram.")}
      <Button onClick={link}>{t("Link my account")}</Button>
    </div>
  );
}

/** A zone has several names, and the browser lists only one of them. */
const zonesWith = (zone: string) => [...new Set([zone, ...Intl.supportedValuesOf("timeZone")])].filter(Boolean).sort();

function BridgeSettings({ bridge }: { bridge: Bridge }) {
  const { member, room, account, setup_code: code, quiet_hours: quiet, report } = bridge;
  const zone = report ? (report.timezone ?? "") : new Intl.DateTimeFormat().resolvedOptions().timeZone;
  function save(entries: Entries) {
    const [from, to] = [entries.text("from"), entries.text("to")];
    const unlisted = bridge.types.filter((type) => !(type in eventTypeNames));
    return call("bridge.update", {
      member,
      language: entries.text("language") === "ru" ? "ru" : "en",
      types: [...entries.all("types"), ...unlisted],
      quiet_hours: from && to ? { from, to } : null,
      report: entries.text("report") ? { at: entries.text("report"), timezone: entries.text("timezone") } : null,
    });
  }
  const disconnect = () =>
    confirmFirst(
      t("Disconnect the group?"),
      t("The bot stops posting there, and you get a new set-up code."),
      t("Disconnect"),
      () => call("bridge.update", { member, disconnect: true }),
    );
  return (
    <div className="flex flex-col gap-4 border-t pt-4">
      {bridge.warnings.map(({ code, text }) => (
        <Note key={code} tone="warn">
          {warningTexts[code] ?? text}
        </Note>
      ))}
      {room && <p>{t("Mirrored in the group “{title}”.", { title: room.title || room.id })}</p>}
      {code && (
        <div className="flex flex-col gap-2">
          <p>{t("Add the bot to your group, and send this there.")}</p>
          <Copyable label={t("Set-up code")} text={`/start ${code}`} />
          {account && (
            <a
              href={`https://t.me/${encodeURIComponent(account)}?startgroup=${encodeURIComponent(code)}`}
              target="_blank"
              rel="noreferrer"
              className={`${buttonClass()} self-start`}
            >
              {t("Open in Telegram")}
            </a>
          )}
        </div>
      )}
      <SaveForm
        onSubmit={save}
        aside={
          room && (
            <Button look="danger" onClick={disconnect}>
              {t("Disconnect")}
            </Button>
          )
        }
      >
        <div className="grid gap-4 sm:grid-cols-3">
          <SelectField
            label={t("The bot's language")}
            name="language"
            defaultValue={bridge.language}
            options={[
              ["en", "English"],
              ["ru", "Русский"],
            ]}
          />
          <TextField label={t("Quiet from")} name="from" type="time" defaultValue={quiet?.from} />
          <TextField label={t("Quiet until")} name="to" type="time" defaultValue={quiet?.to} />
          <TextField
            label={t("Daily report at")}
            hint={t("Leave it empty for none.")}
            name="report"
            type="time"
            defaultValue={report?.at}
          />
          <SelectField
            label={t("The report's time zone")}
            className="sm:col-span-2"
            name="timezone"
            defaultValue={zone}
            options={[["", t("The server's")], ...zonesWith(zone).map((name) => [name, name] as const)]}
          />
        </div>
        <EventTypes label={t("What to post")} chosen={bridge.types} />
      </SaveForm>
    </div>
  );
}
