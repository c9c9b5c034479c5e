package mirror

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestBothLanguagesTakeTheSameValues(t *testing.T) {
	verbs := regexp.MustCompile(`%\w`)
	for key, p := range phrases {
		require.NotEmpty(t, p.ru, key)
		require.Equal(t, verbs.FindAllString(p.en, -1), verbs.FindAllString(p.ru, -1), key)
	}
}

func TestANoticeFallsBackToEnglish(t *testing.T) {
	s := &session{bridge: api.Bridge{Language: api.LangRussian}}
	require.Equal(t, "Шаблон {member} удалён (owner).",
		s.translate("template_deleted", map[string]string{"template": "{member}", "member": "owner"}, "English"))
	require.Equal(t, "English", s.translate("template_deleted", nil, "English"))
	require.Equal(t, "English", s.translate("from_a_newer_tracker", nil, "English"))
}

func TestQuietHoursSpanMidnightInTheBoardsZone(t *testing.T) {
	s := &session{zone: time.FixedZone("east", 3*3600), bridge: api.Bridge{Quiet: &api.QuietHours{From: "23:00", To: "08:00"}}}
	for utcHour, quiet := range map[int]bool{19: false, 20: true, 0: true, 4: true, 5: false} {
		require.Equal(t, quiet, s.quiet(time.Date(2030, 1, 1, utcHour, 0, 0, 0, time.UTC)), utcHour)
	}
}
