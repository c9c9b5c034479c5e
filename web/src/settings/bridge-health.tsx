import { useAll } from "@/api/query";
import { useMay } from "@/api/rights";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { worded } from "@/i18n/wordings";
import { buttonClass } from "@/ui/button";
import { Banner, Note } from "@/ui/status";
import { Link } from "@tanstack/react-router";
import { Unplug } from "lucide-react";

type Bridge = Schemas["Bridge"];
type Warning = Schemas["BridgeWarning"];

/** With these the bot hears nothing, so no step of the set-up can work. */
const cutsOff = ({ code }: Warning) => ["stopped", "token_refused", "unreachable"].includes(code);
/** With these messages do not get through. The other warnings are advice. */
const isFault = (warning: Warning) => cutsOff(warning) || ["cannot_post", "another_poller"].includes(warning.code);

export const isCutOff = (bridge: Bridge) => bridge.warnings.some(cutsOff);
export const isConnected = (bridge: Bridge) => bridge.online && !!bridge.room && !bridge.warnings.some(isFault);

function explain({ member, service }: Bridge, { code, text }: Warning) {
  const variable = `TEAMBOARD_${service.toUpperCase()}_TOKEN`;
  return worded({ key: `warning.${code}`, args: { member, variable } }, text);
}

export function BridgeWarnings({ bridge }: { bridge: Bridge }) {
  return bridge.warnings.map((warning) => (
    <Note key={warning.code} tone={isFault(warning) ? "bad" : "warn"}>
      {explain(bridge, warning)}
      {warning.detail && <p className="mt-1 font-mono text-xs">{warning.detail}</p>}
    </Note>
  ));
}

/** A silent chat looks like a quiet night, so whoever can mend a bridge is told on every page. */
export function BridgeBanners() {
  const mayMend = useMay("bridge.update");
  const bridges = useAll("bridge.list", {}, { enabled: mayMend }).items;
  if (!mayMend) return null;
  return bridges.map((bridge) => {
    const fault = bridge.warnings.find(cutsOff) ?? bridge.warnings.find(isFault);
    if (!fault) return null;
    return (
      <Banner key={bridge.member}>
        <Unplug className="shrink-0" />
        <span className="line-clamp-2 min-w-0 wrap-anywhere">
          <b className="font-medium capitalize">{bridge.service}</b>: {explain(bridge, fault)}
        </span>
        <Link to="/settings" className={`${buttonClass()} ml-2 shrink-0 text-ink`}>
          {t("Settings")}
        </Link>
      </Banner>
    );
  });
}
