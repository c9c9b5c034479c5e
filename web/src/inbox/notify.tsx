import { t } from "@/i18n";
import { useStore } from "@/store";
import { Button } from "@/ui/button";
import { Bell, BellRing } from "lucide-react";
import { notifying } from "./alerts";

async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error(t("The browser blocks notifications from this site. Allow them in its settings."));
  notifying.set(true);
}

export function NotifyButton() {
  const on = !!useStore(notifying);
  if (!("Notification" in window)) return null;
  return (
    <Button
      icon={on ? BellRing : Bell}
      label={t("Desktop notifications")}
      aria-pressed={on}
      className="aria-pressed:text-accent"
      onClick={() => (on ? notifying.set(undefined) : turnOn())}
    />
  );
}
