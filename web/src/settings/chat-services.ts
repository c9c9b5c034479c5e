import { t } from "@/i18n";

/** What differs between the chat services in the settings. */
export interface ChatService {
  /** Its prefix in identities. */
  id: string;
  name: string;
  /** How to start its bridge, and the variables for that. */
  start?: { text: string; environment: string };
  /** The commands that take a link code and the set-up code. */
  link: string;
  connect: string;
  invite: string;
  mirrored: (title: string) => string;
  disconnect: string;
  /** An address that adds the bot to a room and sends the code there. */
  setUpLink?: (account: string, code: string) => string;
}

const telegram: ChatService = {
  id: "telegram",
  name: "Telegram",
  start: {
    text: t(
      "Follow the team, answer it and approve its work from a group. Make a bot with @BotFather, and restart the server with its token.",
    ),
    environment: "TEAMBOARD_TELEGRAM_TOKEN=…",
  },
  link: "/link",
  connect: "/start",
  invite: t("Add the bot to your group, and send this there."),
  mirrored: (title) => t("Mirrored in the group “{title}”.", { title }),
  disconnect: t("Disconnect the group?"),
  setUpLink: (account, code) => `https://t.me/${encodeURIComponent(account)}?startgroup=${encodeURIComponent(code)}`,
};

const mattermost: ChatService = {
  id: "mattermost",
  name: "Mattermost",
  start: {
    text: t(
      "Follow the team, answer it and approve its work from a channel. Make a bot account under Integrations, and restart the server with Mattermost's address and the bot's token.",
    ),
    environment: "TEAMBOARD_MATTERMOST_URL=https://…\nTEAMBOARD_MATTERMOST_TOKEN=…",
  },
  link: "!link",
  connect: "!connect",
  invite: t("Add the bot to your team and to a channel, and send this there."),
  mirrored: (title) => t("Mirrored in the channel “{title}”.", { title }),
  disconnect: t("Disconnect the channel?"),
};

/** The built-in services, and then any other that a bridge of the owner's own has named. */
export function chatServices(named: string[]): ChatService[] {
  const builtIn = [telegram, mattermost];
  const others = [...new Set(named)].filter((id) => !builtIn.some((service) => service.id === id));
  return [...builtIn, ...others.map((id) => ({ ...telegram, id, name: id, start: undefined, setUpLink: undefined }))];
}
