package declension

import (
	"regexp"
	"strings"
)

const vowels = "аеиоуыэюя"

// paradigm is one set of endings, with the stems that can take it. Paradigms are kept apart so that
// two words match only if one noun could have both: вес and весь do not, nor мост and мостить.
type paradigm struct {
	stems *regexp.Regexp
	// endings follow the stem, and bareEndings its bare spelling.
	endings, bareEndings []string
	fleeting             []fleeting
}

// fleeting puts a vowel between the two groups of a cluster that ends a stem.
type fleeting struct {
	cluster *regexp.Regexp
	vowel   string
}

func between(cluster, vowel string) fleeting {
	return fleeting{regexp.MustCompile(cluster + "$"), vowel}
}

var (
	beforeHard = []fleeting{
		between(`([бвдзжмпрстфчшщ])([лнр])`, "е"), // узел, чисел, ядер
		between(`([гкх])([лнр])`, "о"),            // угол, окон
		between(`(.)[ьй]([бмн])`, "е"),            // писем, заем
	}
	beforeVelar = []fleeting{
		between(`([бвдзжлмнпрстфцчшщ])(к)`, "о"), // список, ошибок, значок
		between(`([жцчшщ])(к)`, "е"),             // точек
		between(`(.)[ьй]([гк])`, "е"),            // настроек, денег
	}
	beforeTse  = []fleeting{between(`([^ьй`+vowels+`])(ц)`, "е"), between(`(.)[ьй](ц)`, "е")} // столбец, владелец
	beforeSoft = []fleeting{
		between(`([бвдзжмпрстфчшщ])([лн])`, "е"), // уровень, земель
		between(`([гкх])([лнт])`, "о"),           // огонь, локоть
		between(`(.)[ьй](н)`, "е"),               // спален
	}
)

const (
	hard     = "[бвдзлмнпрстф]"
	velar    = "[гкх]"
	sibilant = "[жчшщ]"
)

// In the lists of endings, - is the empty one.
var paradigms = []paradigm{
	declined(hard, "а у ом е ы ов ам ами ах", "-", beforeHard),                          // канал
	declined(hard, "а ы е у ой ою ам ами ах", "-", beforeHard),                          // система
	declined(hard, "о а у ом е ам ами ах", "-", beforeHard),                             // письмо
	declined(velar, "а у ом е и ов ам ами ах", "-", beforeVelar),                        // список
	declined(velar, "а и е у ой ою ам ами ах", "-", beforeVelar),                        // ошибка
	declined(velar, "о а у ом е и ов ам ами ах", "-", beforeVelar),                      // облако, окошко
	declined(sibilant, "а у ом ем е и ей ам ами ах", "-", nil),                          // ключ
	declined(sibilant, "а и е у ой ою ей ею ам ами ах", "-", nil),                       // задача
	declined(sibilant, "е о а у ем ом и ам ами ах", "-", nil),                           // хранилище, плечо
	declined(sibilant, "и ей ам ами ах", "ь ью", nil),                                   // вещь
	declined("ц", "а у ом ем е ы ов ев ам ами ах", "-", beforeTse),                      // столбец
	declined("ц", "а ы е у ой ою ей ею ам ами ах", "-", beforeTse),                      // таблица
	declined("ц", "о е а у ом ем ев ам ами ах", "-", beforeTse),                         // кольцо
	declined(hard, "я ю ем е и ей ям ями ях", "ь", beforeSoft),                          // уровень, неделя, поле
	declined(hard, "я и е ю ей ею ям ями ях", "ь", beforeSoft),                          // земля
	declined("[^"+vowels+"]н", "я и е ю ей ею ям ями ях", "-", beforeSoft),              // песня
	declined(hard, "и ей ям ями ьми ях", "ь ью", nil),                                   // запись
	declined(".["+vowels+"]", "й я ю ем е и ев ей ею ям ями ях", "", nil),               // случай, версия, задание
	declined("[^ьй"+vowels+"]", "ья ьи ье ью ьей ьею ьем ьев ьям ьями ьях ей", "", nil), // статья, ручей
	declined("[^ьй"+vowels+"]", "ья ьи ье ью ьей ьею ьем ьев ьям ьями ьях ий", "", nil), // побережье
	declined("..[ая]н", "ин ина ину ином ине е ам ами ах", "-", nil),                    // гражданин
	declined("..", "енок енка енку енком енке ята ят ятам ятами ятах", "", nil),         // котенок
	declined(sibilant, "онок онка онку онком онке ата ат атам атами атах", "", nil),     // медвежонок
	// The stemmer joins an adjective's forms, but for a short one with a fleeting vowel, such as краток or доступен.
	declined("[^"+vowels+"]н", "ый ого ому ым ом ая ой ую ою ое ые ых ыми", "-", beforeHard),
	declined("[^"+vowels+"]к", "ий ого ому им ом ая ой ую ою ое ие их ими", "-", beforeVelar),
}

func declined(stemEnd, endings, bareEndings string, rules []fleeting) paradigm {
	list := func(text string) []string {
		all := strings.Fields(text)
		for i := range all {
			all[i] = strings.TrimPrefix(all[i], "-")
		}
		return all
	}
	return paradigm{regexp.MustCompile(stemEnd + "$"), list(endings), list(bareEndings), rules}
}
