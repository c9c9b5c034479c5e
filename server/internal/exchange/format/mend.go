package format

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// A task's limits.
const (
	maxTitle        = 300
	maxNames        = 50
	maxDependencies = 200
	// pieceBytes leaves a piece of a long text room for its author and date.
	pieceBytes = api.MaxTextBytes - 4<<10
)

// mend fits in what other trackers allow and this one does not, with a warning for each change.
func (f *File) mend(r *Record) {
	if utf8.RuneCountInString(r.Title) > maxTitle {
		f.Warn(r.Row, words.New("import.long_title", "limit", maxTitle))
		r.Title, r.Description = clip(r.Title, maxTitle), strings.TrimSpace(r.Title+"\n\n"+r.Description)
	}
	f.mendID(r)
	f.mendLists(r)
	f.mendDates(r)
	f.mendTexts(r)
	if r.Profile != "" && !api.ValidProfile(strings.ToLower(strings.TrimSpace(r.Profile))) {
		f.Warn(r.Row, words.New("import.bad_profile", "value", Short(r.Profile)))
		r.Profile, r.signs.unheld = "", true
	}
	if nobody[fold(r.Assignee)] {
		r.Assignee = ""
	}
}

// mendID takes away an id that cannot name this task, which is then known by its text.
func (f *File) mendID(r *Record) {
	switch id := strings.ToLower(r.Ref); {
	case id == "":
	case utf8.RuneCountInString(id) > maxTitle: // Every link to the task repeats it.
		f.Warn(r.Row, words.New("import.long_id", "limit", maxTitle))
		r.Ref = ""
	case f.ids[id]:
		f.Warn(r.Row, words.New("import.id_twice", "value", Short(r.Ref)))
		r.Ref = ""
	default:
		f.ids[id] = true
	}
}

func (f *File) mendLists(r *Record) {
	r.Labels = slices.DeleteFunc(distinct(r.Labels), func(label string) bool {
		if badName(label) {
			f.Warn(r.Row, words.New("import.bad_label", "value", Short(label)))
		}
		return badName(label)
	})
	if len(r.Labels) > maxNames {
		f.Warn(r.Row, words.New("import.many_labels", "limit", maxNames))
		r.Labels, r.Description = r.Labels[:maxNames], strings.TrimSpace(r.Description+section("Labels", strings.Join(r.Labels[maxNames:], ", ")))
	}
	if r.Capabilities = distinct(r.Capabilities); len(r.Capabilities) > maxNames || slices.ContainsFunc(r.Capabilities, badName) {
		f.Warn(r.Row, words.New("import.bad_capabilities", "limit", maxNames))
		r.Capabilities = slices.DeleteFunc(r.Capabilities, badName)
		r.Capabilities, r.signs.unheld = r.Capabilities[:min(len(r.Capabilities), maxNames)], true
	}
	// Short lists keep their repeats, which may be pieces of titles that link puts together again.
	if len(r.DependsOn) > maxDependencies {
		r.DependsOn = distinct(r.DependsOn)
	}
	if len(r.DependsOn) > maxDependencies {
		f.Warn(r.Row, words.New("import.many_dependencies", "limit", maxDependencies))
		r.DependsOn, r.signs.unheld = r.DependsOn[:maxDependencies], true
	}
	// No task has so long a name, and the preview repeats each.
	r.Parent = clip(r.Parent, maxTitle)
	for i, name := range r.DependsOn {
		r.DependsOn[i] = clip(name, maxTitle)
	}
}

func (f *File) mendDates(r *Record) {
	if r.NotBefore != nil && !storable(*r.NotBefore) {
		f.Warn(r.Row, words.New("import.unknown_start", "example", r.NotBefore.Format(time.DateOnly)))
		r.NotBefore, r.signs.unheld = nil, true
	}
	if !r.CreatedAt.IsZero() && !storable(r.CreatedAt) {
		f.Warn(r.Row, words.New("import.unknown_created", "example", r.CreatedAt.Format(time.DateOnly)))
		r.CreatedAt = time.Time{}
	}
}

// mendTexts lets what is too long for one text go on in comments.
func (f *File) mendTexts(r *Record) {
	var comments []Comment
	goOn := func(c Comment) {
		f.Warn(r.Row, words.New("import.split_text"))
		for rest := c.Text; rest != ""; rest = rest[len(c.Text):] {
			c.Text = prefix(rest, pieceBytes)
			comments = append(comments, c)
		}
	}
	for _, text := range []*string{&r.Description, &r.Acceptance, &r.Result} {
		if kept := prefix(*text, api.MaxTextBytes); kept != *text {
			goOn(Comment{Text: (*text)[len(kept):]})
			*text = kept
		}
	}
	for _, c := range r.Comments {
		if c.Author = clip(c.Author, maxTitle); len(c.Text) > api.MaxTextBytes {
			goOn(c)
		} else {
			comments = append(comments, c)
		}
	}
	r.Comments = comments
}

// dropZeros removes the one character that a file can hold and PostgreSQL cannot.
func (f *File) dropZeros(r *Record) {
	texts := append(r.Links(), &r.Ref, &r.Title, &r.Description, &r.Acceptance, &r.Result, &r.Assignee)
	for i := range r.Comments {
		texts = append(texts, &r.Comments[i].Author, &r.Comments[i].Text, &r.Comments[i].WrittenAt)
	}
	for _, text := range texts {
		if strings.ContainsRune(*text, 0) {
			f.Warn(r.Row, words.New("import.zero_dropped"))
			*text = strings.ReplaceAll(*text, "\x00", "")
		}
	}
}

// prefix returns the whole characters among a text's first bytes.
func prefix(text string, bytes int) string {
	for bytes < len(text) && bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:min(bytes, len(text))]
}

// clip shortens text to at most limit characters.
func clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(prefix(text, limit*utf8.UTFMax))[:limit-1]) + "…"
}
