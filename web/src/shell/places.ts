import { t } from "@/i18n";
import { ChartColumn, Inbox, Layers, MessagesSquare, Settings, Sunrise, Users, Workflow } from "lucide-react";

/** The main screens, each reached by "g" and its key. */
export const places = [
  { to: "/inbox", name: t("Inbox"), icon: Inbox, key: "i" },
  { to: "/report", name: t("Report"), icon: Sunrise, key: "r" },
  { to: "/chat", name: t("Chat"), icon: MessagesSquare, key: "c" },
  { to: "/tasks", name: t("All tasks"), icon: Layers, key: "b" },
  { to: "/team", name: t("Team"), icon: Users, key: "t" },
  { to: "/workflows", name: t("Workflows"), icon: Workflow, key: "w" },
  { to: "/insights", name: t("Insights"), icon: ChartColumn, key: "n" },
  { to: "/settings", name: t("Settings"), icon: Settings, key: "s" },
] as const;
