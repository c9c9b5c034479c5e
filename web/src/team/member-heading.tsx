import { call } from "@/api/call";
import { useMay, useMayFor } from "@/api/rights";
import { useMe } from "@/api/team";
import type { Member } from "@/api/types";
import { t } from "@/i18n";
import { levelNames } from "@/i18n/names";
import { Avatar } from "@/ui/avatar";
import { confirmFirst } from "@/ui/dialog";
import { Menu } from "@/ui/menu";
import { Badge } from "@/ui/status";
import { Link, useNavigate } from "@tanstack/react-router";
import { Link2, Plug, Trash2, UserCheck, UserX } from "lucide-react";
import { reconnect } from "./add-agent";
import { SpentToday } from "./budget";
import { showLoginLink } from "./invite";
import { memberPause } from "./pause";

export function MemberHeading({ member }: { member: Member }) {
  const { name, kind, disabled } = member;
  const [may, mayConnect, me] = [useMayFor(name), useMay("token.create"), useMe().name];
  const setDisabled = (disabled: boolean) => call("member.update", { member: name, disabled });
  const disable = () =>
    confirmFirst(
      t("Disable {name}?", { name }),
      t("It leaves the lists and stops answering, and its tokens and password stop working. Its history stays."),
      t("Disable"),
      () => setDisabled(true),
    );
  const navigate = useNavigate();
  const remove = () =>
    confirmFirst(
      t("Delete {name}?", { name }),
      t(
        "Its tokens, accounts and callbacks are removed, and anyone may take its open tasks. What it wrote stays under its name. This cannot be undone.",
      ),
      t("Delete member"),
      () => call("member.delete", { member: name }).then(() => navigate({ to: "/team" })),
    );
  return (
    <div className="flex items-center gap-3">
      <Avatar name={name} size="large" presence />
      <div className="min-w-0 flex-1">
        <Link to="/team/$member" params={{ member: name }} data-stop className="text-base font-medium hover:underline">
          {name}
        </Link>
        <p className="truncate text-xs text-muted">
          {[
            levelNames[member.level],
            member.runner && t("Runs checks"),
            member.capabilities.join(", "),
            member.profiles && t("Profiles: {names}", { names: member.profiles.join(", ") }),
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
        {kind === "agent" && !disabled && <SpentToday member={member} />}
      </div>
      {member.paused && <Badge tone="warn">{t("Paused")}</Badge>}
      {disabled ? (
        <Badge tone="bad">{t("Disabled")}</Badge>
      ) : member.no_token ? (
        <Badge tone="bad">{t("Token revoked")}</Badge>
      ) : member.online ? (
        <Badge tone="good">{t("Online")}</Badge>
      ) : (
        <Badge>{t("Offline")}</Badge>
      )}
      <Menu
        label={t("Actions for {name}", { name })}
        actions={[
          may("pause") && (kind === "agent" || member.paused) && memberPause(member),
          mayConnect && kind === "agent" && { name: t("Connect again"), icon: Plug, run: () => reconnect(member) },
          may("login_link") &&
            !disabled &&
            kind === "human" && { name: t("Sign-in link"), icon: Link2, run: () => showLoginLink(name) },
          may("edit") &&
            name !== me &&
            (disabled
              ? { name: t("Enable"), icon: UserCheck, run: () => setDisabled(false) }
              : { name: t("Disable"), icon: UserX, run: disable }),
          may("delete") && { name: t("Delete member"), icon: Trash2, run: remove },
        ]}
      />
    </div>
  );
}
