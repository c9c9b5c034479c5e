// Package telegram mirrors the board into a Telegram group. It adapts the Bot API
// to package mirror, which holds all that another chat service would share.
package telegram

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

// Config says which bot serves which board.
type Config struct {
	// URL and Token reach the tracker as a member of kind bridge.
	URL, Token string
	BotToken   string
	// BotURL is the Bot API's address; Telegram's own, when empty.
	BotURL string
	// Proxy is an HTTP or SOCKS5 proxy for the Bot API alone. Without it, HTTPS_PROXY applies.
	Proxy *url.URL
	// Chat, unless zero, is the group to use without a set-up code.
	Chat   int64
	Logger *slog.Logger

	// second is how long a second of Telegram's rate limits lasts.
	second time.Duration
	// callTime, unless zero, stands for mirror.CallTime.
	callTime time.Duration
}

// messageLimits are Telegram's. It ignores the entities of a message beyond the hundredth.
var messageLimits = richtext.Limits{Units: 4096, Marks: 100}

// Run mirrors the chat until ctx ends, and then returns nil. It rides out outages on either
// side, and fails only when the tracker refuses its token, or Telegram refuses the bot's from the start.
func Run(ctx context.Context, cfg Config) error {
	if cfg.BotToken = strings.TrimSpace(cfg.BotToken); cfg.BotToken == "" {
		return errors.New("the bot's token is missing: get one from @BotFather and set TEAMBOARD_TELEGRAM_TOKEN")
	}
	s, err := newService(cfg)
	if err != nil {
		return err
	}
	defer s.http.CloseIdleConnections()
	bridge := mirror.Config{Name: "telegram", Service: s, Tracker: client.New(cfg.URL, cfg.Token),
		Logger: cmp.Or(cfg.Logger, slog.Default()), Second: s.second, Dialect: mirror.Dialect{Prefix: "/", Connect: "start"},
		// A burst of three and then one post in 3.6 s is at most 19 a minute; a group allows 20.
		Limits: mirror.Limits{Message: messageLimits, FileBytes: 50_000_000, Gap: s.second, Interval: s.second * 36 / 10}}
	if cfg.Chat != 0 {
		bridge.Room = strconv.FormatInt(cfg.Chat, 10)
	}
	return mirror.Run(ctx, bridge)
}

var _ mirror.Counter = (*service)(nil)

type service struct {
	numbering
	// searches holds the search for a post in each room. Like posting, it is used by one caller at a time.
	searches map[string]*search
	missing  atomic.Pointer[missing]

	// carrier is bot with more time, for the calls that move files.
	bot, carrier *bot.Bot
	http         *http.Client
	url, token   string
	second       time.Duration
	// hide takes the secrets out of an error's text.
	hide *strings.Replacer

	mu sync.Mutex
	me *models.User
}

func newService(cfg Config) (s *service, err error) {
	s = &service{token: cfg.BotToken, url: strings.TrimSuffix(cmp.Or(cfg.BotURL, "https://api.telegram.org"), "/"),
		http: clientThrough(cfg.Proxy), hide: hider(cfg), second: cmp.Or(cfg.second, time.Second), searches: map[string]*search{}}
	through := func(client *http.Client) (*bot.Bot, error) {
		return bot.New(s.token, bot.WithSkipGetMe(), bot.WithServerURL(s.url), bot.WithHTTPClient(time.Minute, client),
			bot.WithErrorsHandler(func(error) {}))
	}
	if s.carrier, err = through(s.http); err == nil {
		s.bot, err = through(&http.Client{Transport: s.http.Transport, Timeout: cmp.Or(cfg.callTime, mirror.CallTime)})
	}
	return s, s.classify(err)
}

func (s *service) Inspect(ctx context.Context, room string) (mirror.Standing, error) {
	me, err := s.bot.GetMe(ctx)
	if err != nil {
		return mirror.Standing{}, s.classify(err)
	}
	standing := mirror.Standing{Account: me.Username, PrivacyMode: !me.CanReadAllGroupMessages}
	if room == "" {
		return standing, nil
	}
	chat, err := s.bot.GetChat(ctx, &bot.GetChatParams{ChatID: room})
	if err != nil {
		return standing, s.classify(err)
	}
	standing.Topics = chat.IsForum
	if standing.PrivacyMode = standing.PrivacyMode && chat.Type != models.ChatTypePrivate; standing.PrivacyMode {
		member, err := s.bot.GetChatMember(ctx, &bot.GetChatMemberParams{ChatID: room, UserID: me.ID})
		if err != nil {
			return standing, s.classify(err)
		}
		standing.PrivacyMode = member.Type != models.ChatMemberTypeAdministrator
	}
	return standing, nil
}

// introduce learns the bot's name and publishes its menu, once.
func (s *service) introduce(ctx context.Context) (*models.User, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.me != nil {
		return s.me, nil
	}
	me, err := s.bot.GetMe(ctx)
	if err != nil {
		return nil, s.classify(err)
	}
	for _, language := range []string{"", api.LangRussian} {
		menu := &bot.SetMyCommandsParams{LanguageCode: language}
		for _, command := range mirror.Commands(language) {
			menu.Commands = append(menu.Commands, models.BotCommand{Command: command.Name, Description: command.Description})
		}
		_, _ = s.bot.SetMyCommands(ctx, menu) // the commands work without their menu
	}
	s.me = me
	return me, nil
}
