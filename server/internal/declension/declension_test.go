package declension_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/declension"
)

func TestEachFormFindsTheOthers(t *testing.T) {
	for _, noun := range []string{
		"система систему систем системами", "проблема проблему проблем", "канал канала каналы каналов", "уровень уровня уровнем уровней",
		"письмо писем письмах", "ошибка ошибок", "настройка настроек", "владелец владельца", "окно окон", "узел узла", "статья статей статью",
		"запись записью записей", "версия версий версией", "задание заданием заданий", "модуль модулем", "деньги денег", "заем займа",
		"день дня днями", "время времени времен", "человек люди людьми", "гражданин граждане граждан",
	} {
		forms := strings.Fields(noun)
		for _, form := range forms {
			require.Subset(t, declension.Forms(form), forms, form)
		}
	}
}

func TestWordsThatOnlyLookAlikeStayApart(t *testing.T) {
	for word, other := range map[string]string{
		"вес": "весь", "стол": "столь", "банк": "банок", "карта": "карет", "порт": "порот", "игре": "игорь", "дом": "да",
		"срок": "срка", "для": "доля", "угол": "уголь", "канал": "канат", "читает": "читайте",
	} {
		require.NotContains(t, declension.Forms(word), other, word)
	}
	require.Equal(t, []string{"release"}, declension.Forms("release"))
}
