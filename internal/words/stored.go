package words

import (
	"strings"

	"uix.su/teamboard/api"
)

// Wording is the phrase as it is stored and sent beside its English text. Plain text needs none.
func (p Phrase) Wording() api.Wording {
	if p.Key == keyPlain {
		return api.Wording{}
	}
	return p.Whole()
}

// Whole is the phrase as it is stored with no text beside it.
func (p Phrase) Whole() api.Wording { return api.NewWording(p.Key, p.Args) }

// From returns the phrase that a wording names, or else the English text that stands beside it.
func From(wording api.Wording, english string) Phrase {
	key, args := wording.Parts()
	return Stored(key, args, english)
}

// Stored is From for a key and its values. The English text serves if this version lacks the wording,
// or if the wording needs a value that is absent.
func Stored(key string, args map[string]string, english string) Phrase {
	if p := (Phrase{Key: key, Args: args}); p.Known() {
		return p
	}
	return Plain(english)
}

// Changed returns the phrase with each of its values passed through change, as when secrets are masked.
func (p Phrase) Changed(change func(string) string) Phrase {
	changed := Phrase{Key: p.Key, Args: make(map[string]string, len(p.Args))}
	for name, text := range p.Args {
		if !strings.HasSuffix(name, keySuffix) {
			text = change(text)
		}
		changed.Args[name] = text
	}
	return changed
}

// Wait returns the wait with the phrase as its text.
func (p Phrase) Wait(wait api.Wait) api.Wait {
	wait.Text, wait.Wording = p.String(), p.Wording()
	return wait
}

// Dependency is the wait for a task to be done. A plan may hold many thousands,
// so it carries no wording: its code and its task say as much.
func Dependency(task string) api.Wait {
	wait := api.Wait{Code: api.WaitDependency, Task: task}
	wait.Text = OfWait(wait).String()
	return wait
}

// OfWait returns the phrase that a wait says.
func OfWait(wait api.Wait) Phrase {
	if wait.Code == api.WaitDependency && wait.Subject == "" {
		return New("wait.dependency", "task", wait.Task)
	}
	return From(wait.Wording, wait.Text)
}
