// Package words is the one catalogue of what the tracker says to people, in English and in Russian.
//
//	words.Refuse(api.CodeConflict, "task.merging", "task", t.Key)   // a refusal: the key, then names and values
//	words.Invalid("title", "input.blank")                           // a refusal of one input field
//	words.New("notice.outage", "member", name, "reason", cause)     // any other phrase; a value may be a phrase or a refusal
//
// Words in a result are in the caller's language: phrase.In(tx.Language). Words that are stored keep their Wording beside the English.
// The wordings lie in catalogue/, in one file for each area. A wording is whole sentences, for a person:
//
//	[project.not_found]
//	en = "There is no project {{.project}}."
//	ru = "Проекта {{.project}} нет."
//	hint.en = "project.list shows yours"      # optional: what a program or a model should do, never shown in a browser
//	hint.ru = "ваши проекты покажет project.list"
//
// A wording that depends on the argument count has en.one and en.other, and ru.one, ru.few and ru.many.
// The web application fills in the same wordings, so they use nothing of text/template but {{.name}}.
// The package's tests fail when the code and the catalogue disagree.
package words

import (
	"fmt"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
)

// Phrase is a wording with its values, which can be stored, and put into any language later.
// It is also an error, so that a cause keeps its wording on the way up.
type Phrase struct {
	Key string `json:"key"`
	// Args holds every value in English. If the value "reason" is itself a phrase,
	// "reason:key" holds its key, and "reason.task" its value "task".
	Args map[string]string `json:"args,omitempty"`
}

// Two keys have no wording of their own.
const (
	keyPlain = "plain" // the value "text", as it is
	keyJoin  = "join"  // the values "1", "2" and so on, with "with" between them
)

// keySuffix follows the name of a value that is itself a phrase.
const keySuffix = ":key"

// maxDepth bounds the phrases within phrases that are translated, since a runner chooses its own.
const maxDepth = 8

// New makes a phrase from a key, followed by names and values in turn.
func New(key string, pairs ...any) Phrase {
	p := Phrase{Key: key}
	for i := 0; i+1 < len(pairs); i += 2 {
		p.set(fmt.Sprint(pairs[i]), pairs[i+1])
	}
	return p
}

// Plain is text that has no translation, such as what a person or another program wrote.
func Plain(text string) Phrase {
	if text == "" {
		return Phrase{}
	}
	return New(keyPlain, "text", text)
}

// Join puts phrases one after another, and leaves out the empty ones.
func Join(with string, phrases ...Phrase) Phrase {
	var parts []Phrase
	for _, part := range phrases {
		if part.Key != "" {
			parts = append(parts, part)
		}
	}
	switch len(parts) {
	case 0:
		return Phrase{}
	case 1:
		return parts[0]
	}
	joined := New(keyJoin, "with", with)
	for i, part := range parts {
		joined.set(strconv.Itoa(i+1), part)
	}
	return joined
}

// Known reports a phrase that the catalogue can word.
func (p Phrase) Known() bool {
	_, ok := p.render(api.LangEnglish, 0)
	return ok
}

func (p *Phrase) set(name string, value any) {
	if p.Args == nil {
		p.Args = map[string]string{}
	}
	err, isError := value.(error)
	if !isError {
		p.Args[name] = storable(fmt.Sprint(value))
		return
	}
	inner := Of(err)
	p.Args[name] = inner.String()
	if inner.Key == "" || inner.Key == keyPlain {
		return
	}
	p.Args[name+keySuffix] = inner.Key
	for innerName, text := range inner.Args {
		p.Args[name+"."+innerName] = text
	}
}

// storable drops what PostgreSQL refuses, since a value may be another program's output.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}

// In words the phrase in a language, which is English unless it is api.LangRussian.
func (p Phrase) In(language string) string {
	if text, ok := p.render(language, 0); ok {
		return text
	}
	return p.Key
}

// String words the phrase in English.
func (p Phrase) String() string { return p.In(api.LangEnglish) }

func (p Phrase) Error() string { return p.String() }

// APIArgs returns the values for a field of the API, which is absent if there are none.
func (p Phrase) APIArgs() *api.Args {
	if len(p.Args) == 0 {
		return nil
	}
	return new(api.Args(p.Args))
}

func (p Phrase) render(language string, depth int) (text string, ok bool) {
	values := p.values(language, depth)
	switch p.Key {
	case keyPlain:
		return values["text"], true
	case keyJoin:
		var parts []string
		for i := 1; values[strconv.Itoa(i)] != ""; i++ {
			parts = append(parts, values[strconv.Itoa(i)])
		}
		return strings.Join(parts, values["with"]), true
	}
	return localize(language, p.Key, values)
}

// values puts those that are phrases into the language.
func (p Phrase) values(language string, depth int) map[string]string {
	values := make(map[string]string, len(p.Args))
	for name, text := range p.Args {
		if strings.ContainsAny(name, ".:") {
			continue
		}
		values[name] = text
		if key := p.Args[name+keySuffix]; key != "" && language == api.LangRussian && depth < maxDepth {
			if worded, ok := p.inner(name, key).render(language, depth+1); ok {
				values[name] = worded
			}
		}
	}
	return values
}

// Value returns one of the phrase's values, as a phrase.
func (p Phrase) Value(name string) Phrase {
	if key := p.Args[name+keySuffix]; key != "" {
		return p.inner(name, key)
	}
	return Plain(p.Args[name])
}

func (p Phrase) inner(name, key string) Phrase {
	inner := Phrase{Key: key, Args: map[string]string{}}
	for path, text := range p.Args {
		if innerName, ok := strings.CutPrefix(path, name+"."); ok {
			inner.Args[innerName] = text
		}
	}
	return inner
}
