package words

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"

	"uix.su/teamboard/api"
)

//go:embed catalogue/*.toml
var files embed.FS

// hintSuffix turns the key of a wording into that of its hint.
const hintSuffix = ".hint"

// entry has, for each language, a string or a table of plural forms.
type entry struct {
	En, Ru any
	Hint   *entry
}

// catalogue has the entries by key. The files are part of the program, so a fault in them is a panic, which any test meets.
var catalogue = sync.OnceValue(func() map[string]entry {
	entries := map[string]entry{}
	names, _ := fs.Glob(files, "catalogue/*.toml") // The pattern is well formed.
	for _, name := range names {
		file, err := files.Open(name)
		var areas map[string]map[string]entry
		if err == nil {
			err = toml.NewDecoder(file).DisallowUnknownFields().Decode(&areas)
		}
		if err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
		for area, wordings := range areas {
			for word, e := range wordings {
				key := area + "." + word
				if _, twice := entries[key]; twice {
					panic(fmt.Sprintf("%s: another file has %s too", name, key))
				}
				entries[key] = e
				if e.Hint != nil {
					entries[key+hintSuffix] = *e.Hint
				}
			}
		}
	}
	return entries
})

// forms returns the plural forms in a language. A wording that needs none has only "other".
func (e entry) forms(lang string) map[string]string {
	wording := e.En
	if lang == api.LangRussian {
		wording = e.Ru
	}
	forms := map[string]string{}
	switch wording := wording.(type) {
	case string:
		forms["other"] = wording
	case map[string]any:
		for form, text := range wording {
			forms[form] = fmt.Sprint(text)
		}
	}
	return forms
}

var localizers = sync.OnceValue(func() map[string]*i18n.Localizer {
	bundle, byLanguage := i18n.NewBundle(language.English), map[string]*i18n.Localizer{}
	for _, lang := range []string{api.LangEnglish, api.LangRussian} {
		for key, e := range catalogue() {
			forms := e.forms(lang)
			bundle.MustAddMessages(language.Make(lang),
				&i18n.Message{ID: key, One: forms["one"], Few: forms["few"], Many: forms["many"], Other: forms["other"]})
		}
		byLanguage[lang] = i18n.NewLocalizer(bundle, lang)
	}
	return byLanguage
})

var strictParser = &template.TextParser{Option: "missingkey=error"}

func localize(lang, key string, values map[string]string) (text string, ok bool) {
	e, known := catalogue()[key]
	if !known {
		return "", false
	}
	if lang != api.LangRussian {
		lang = api.LangEnglish
	}
	config := i18n.LocalizeConfig{MessageID: key, TemplateData: values, TemplateParser: strictParser}
	if len(e.forms(lang)) > 1 {
		config.PluralCount = values["count"]
	}
	text, err := localizers()[lang].Localize(&config)
	return strings.TrimSpace(text), err == nil
}

var matcher = language.NewMatcher([]language.Tag{language.English, language.Russian})

// Language chooses between English and Russian by an Accept-Language header.
func Language(accept string) string {
	tags, _, _ := language.ParseAcceptLanguage(accept) // A malformed header names no language.
	if _, index, confidence := matcher.Match(tags...); index == 1 && confidence >= language.High {
		return api.LangRussian
	}
	return api.LangEnglish
}
