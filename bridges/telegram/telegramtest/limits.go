package telegramtest

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-telegram/bot/models"
)

const (
	maxText        = 4096
	maxCaption     = 1024
	maxEntities    = 100
	maxButtonData  = 64
	maxToast       = 200
	maxDownload    = 20 << 20
	maxUpload      = 50 << 20
	groupPerMinute = 20
)

// CheckText returns why Telegram would not accept this as a message's text.
func CheckText(text string, entities []models.MessageEntity) error {
	units := utf16.Encode([]rune(text))
	switch {
	case !utf8.ValidString(text):
		return errors.New("text must be encoded in UTF-8")
	case strings.TrimSpace(text) == "":
		return errors.New("message text is empty")
	case len(units) > maxText:
		return errors.New("message is too long")
	case len(entities) > maxEntities:
		return errors.New("too many entities")
	}
	for i, e := range entities {
		if err := checkEntity(e, units); err != nil {
			return err
		}
		for _, other := range entities[:i] {
			if !compatible(e, other) {
				return fmt.Errorf("entities %s and %s overlap", e.Type, other.Type)
			}
		}
	}
	return nil
}

func checkEntity(e models.MessageEntity, units []uint16) error {
	end := e.Offset + e.Length
	if e.Offset < 0 || e.Length <= 0 || end > len(units) {
		return fmt.Errorf("entity %s lies outside the text", e.Type)
	}
	for _, at := range []int{e.Offset, end} {
		if at < len(units) && units[at] >= 0xDC00 && units[at] <= 0xDFFF {
			return errors.New("entity begins or ends in the middle of a UTF-16 symbol")
		}
	}
	if e.Type == models.MessageEntityTypeTextLink {
		u, err := url.Parse(e.URL)
		if err != nil || u.Scheme != "tg" && (!strings.HasPrefix(u.Scheme, "http") || !strings.Contains(u.Host, ".")) {
			return fmt.Errorf("entity URL %q is invalid", e.URL)
		}
	}
	return nil
}

// compatible holds Telegram's nesting rules: entities that touch must nest,
// code nests with nothing, and only type styles nest with the rest.
func compatible(a, b models.MessageEntity) bool {
	if a.Length < b.Length {
		a, b = b, a
	}
	if b.Offset >= a.Offset+a.Length || a.Offset >= b.Offset+b.Length {
		return true
	}
	style := func(e models.MessageEntity) bool {
		return e.Type == "bold" || e.Type == "italic" || e.Type == "strikethrough" || e.Type == "underline"
	}
	code := func(e models.MessageEntity) bool { return e.Type == "code" || e.Type == "pre" }
	nested := b.Offset >= a.Offset && b.Offset+b.Length <= a.Offset+a.Length
	return nested && !code(a) && !code(b) && (style(a) || style(b))
}

func checkButtons(markup *models.InlineKeyboardMarkup) error {
	if markup == nil {
		return nil
	}
	for _, row := range markup.InlineKeyboard {
		for _, button := range row {
			if strings.TrimSpace(button.Text) == "" || button.CallbackData == "" || len(button.CallbackData) > maxButtonData {
				return errors.New("BUTTON_DATA_INVALID")
			}
		}
	}
	return nil
}

// throttle allows one message a second in a chat, and twenty a minute in a group.
func (s *Server) throttle(c *chat) *Failure {
	now, n := time.Now(), len(c.sent)
	var failure *Failure
	switch {
	case now.Before(s.calmAt):
		failure = s.breach(http.StatusTooManyRequests, "Too Many Requests: retry_after was not honoured")
	case n > 0 && now.Sub(c.sent[n-1]) < s.second:
		failure = s.breach(http.StatusTooManyRequests, "Too Many Requests: two messages in a second")
	case c.ID < 0 && n >= groupPerMinute && now.Sub(c.sent[n-groupPerMinute]) < 60*s.second:
		failure = s.breach(http.StatusTooManyRequests, "Too Many Requests: over twenty messages in a minute")
	default:
		c.sent = append(c.sent, now)
		return nil
	}
	failure.RetryAfter = 3
	return failure
}
