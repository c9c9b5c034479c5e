import { useRead } from "@/api/query";
import { useMayOnBoard } from "@/api/rights";
import { useMembers } from "@/api/team";
import { t } from "@/i18n";
import { useInboxAlerts } from "@/inbox/alerts";
import { connection } from "@/live/socket";
import { BridgeBanners } from "@/settings/bridge-health";
import { useStore } from "@/store";
import { pauseBoard } from "@/team/pause";
import { RosterContext } from "@/ui/avatar";
import { Button } from "@/ui/button";
import { Dialog, DialogOutlet, openDialog } from "@/ui/dialog";
import { DrawerContext } from "@/ui/page";
import { Banner } from "@/ui/status";
import { keepAim } from "@/ui/steady/aim";
import { guardTaps } from "@/ui/steady/touch";
import { Outlet } from "@tanstack/react-router";
import { CirclePause, WifiOff } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { FailedReads } from "./failed-reads";
import { useShortcuts } from "./shortcuts";
import { Sidebar } from "./sidebar";

export function Shell() {
  const members = useMembers();
  const roster = useMemo(() => new Map(members.map((member) => [member.name, member])), [members]);
  useShortcuts();
  useEffect(keepAim, []);
  useEffect(guardTaps, []);
  useInboxAlerts();
  useReloadOnUpgrade();
  return (
    <RosterContext value={roster}>
      <div className="flex h-dvh">
        <a href="#main" className="floating fixed top-2 left-2 px-3 py-2 not-focus:sr-only">
          {t("Skip to content")}
        </a>
        <div className="hidden w-58 shrink-0 md:flex">
          <Sidebar />
        </div>
        <main
          id="main"
          tabIndex={-1}
          className="flex min-w-0 flex-1 flex-col overflow-hidden bg-surface outline-none md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-card"
        >
          <Banners />
          <DrawerContext value={openDrawer}>
            <Outlet />
          </DrawerContext>
        </main>
      </div>
      <DialogOutlet />
    </RosterContext>
  );
}

function openDrawer() {
  openDialog(
    <Dialog title={t("Menu")} shape="drawer">
      <Sidebar />
    </Dialog>,
  );
}

/** Files keep their names across versions, so an old page must not go on to load a new version's parts. */
function useReloadOnUpgrade() {
  const version = useRead("board.get", {}).data?.version;
  const first = useRef(version);
  useEffect(() => {
    first.current ??= version;
    if (version !== first.current) location.reload();
  }, [version]);
}

function Banners() {
  const lost = useStore(connection) === "lost";
  const paused = useRead("board.get", {}).data?.paused;
  const mayResume = useMayOnBoard("pause");
  if (lost) {
    return (
      <Banner>
        <WifiOff />
        {t("Connection lost. Reconnecting; your drafts are kept.")}
      </Banner>
    );
  }
  return (
    <>
      <FailedReads />
      <BridgeBanners />
      {paused && (
        <Banner>
          <CirclePause />
          {t("Everything is paused. No agent starts new work.")}
          {mayResume && (
            <Button className="ml-2 text-ink" onClick={() => pauseBoard(false)}>
              {t("Resume")}
            </Button>
          )}
        </Banner>
      )}
    </>
  );
}
