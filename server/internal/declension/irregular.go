package declension

import "strings"

// irregular maps each form of a common noun that fits no paradigm to all of its forms.
var irregular = func() map[string][]string {
	all := map[string][]string{}
	for _, class := range irregularClasses {
		for word := range strings.FieldsSeq(class.words) {
			stems := strings.NewReplacer(numbered(strings.Split(word, "/"))...)
			forms := strings.Fields(stems.Replace(class.forms))
			for _, form := range forms {
				all[form] = append(all[form], forms...)
			}
		}
	}
	return all
}()

func numbered(stems []string) (pairs []string) {
	for i, stem := range stems {
		pairs = append(pairs, string(rune('1'+i)), stem)
	}
	return pairs
}

// A word is its stems between slashes, and a digit in the forms stands for the stem in that place.
var irregularClasses = []struct{ words, forms string }{
	{"сон/сн шов/шв ров/рв рот/рт лоб/лб лед/льд лев/льв лен/льн пес/пс посол/посл овес/овс хребет/хребт", "1 2а 2у 2ом 2е 2ы 2ов 2ам 2ами 2ах"},
	{"заяц/зайц", "1 2а 2у 2ем 2е 2ы 2ев 2ам 2ами 2ах"},
	{"день/дн пень/пн ломоть/ломт лапоть/лапт", "1 2я 2ю 2ем 2е 2и 2ей 2ям 2ями 2ях"},
	{"ложь/лж рожь/рж любовь/любв церковь/церкв", "1 1ю 2и 2ей 2ам 2ами 2ах"},
	{"дон/дн зол/зл яиц/яйц", "1 2о 2а 2у 2ом 2е 2ам 2ами 2ах"},
	{"врем им плем плам знам сем стрем брем", "1я 1ени 1енем 1ена 1ен 1ян 1енам 1енами 1енах"},
	{"брат лист стул прут", "1 1а 1у 1ом 1е 1ья 1ьев 1ьям 1ьями 1ьях"},
	{"дерев звен крыл пер", "1о 1а 1у 1ом 1е 1ья 1ьев 1ьям 1ьями 1ьях"},
	{"друг/друз сын/сынов муж/муж", "1 1а 1у 1ом 1ем 1е 2ья 2ей 2ьям 2ьями 2ьях"},
	{"сосед черт", "1 1а 1у 1ом 1е 1и 1ей 1ям 1ями 1ях"},
	{"неб/небес чуд/чудес", "1о 1а 1у 1ом 1е 2а 2 2ам 2ами 2ах"},
	{"хозяин/хозяев господин/господ татарин/татар болгарин/болгар боярин/бояр", "1 1а 1у 1ом 1е 2а 2е 2ы 2 2ам 2ами 2ах"},
	{"мат доч", "1ь 1ери 1ерью 1ерей 1ерям 1ерями 1ерьми 1ерях"},
	{"пут", "1ь 1и 1ем 1ей 1ям 1ями 1ях"},
	{"колен", "1о 1а 1у 1ом 1е 1и 1ей 1ям 1ями 1ях"},
	{"ух/уш", "1о 1а 1у 1ом 1е 2и 2ей 2ам 2ами 2ах"},
	{"человек/люд", "1 1а 1у 1ом 1е 2и 2ей 2ям 2ьми 2ях"},
	{"ребен/дет", "1ок 1ка 1ку 1ком 1ке 2и 2ей 2ям 2ьми 2ях"},
	{"год/лет", "1 1а 1у 1ом 1е 1ы 1ов 1ам 1ами 1ах 2"},
}
