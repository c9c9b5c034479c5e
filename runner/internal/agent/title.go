package agent

import (
	"regexp"
	"slices"
	"strings"
)

// minQuoted is how many words of a description tell its tool, when a program cuts it short.
const minQuoted = 4

var (
	wordBreak = regexp.MustCompile(`[^\p{L}\p{N}]+`)
	hump      = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// filler is what agents say around the names of a server and its tool.
	filler = strings.Fields(`mcp tool server call calling run running use using execute executing invoke invoking approve approval allow
		permission request requested required from on in via of for to the a`)
)

// naming returns the words by which a title names one of the server's tools, or nothing. Only if it begins
// with the server's name may more words follow, since those can be the model's arguments to any tool.
func naming(title string, server Server) []string {
	said, own := significant(title), significant(server.Name)
	if lower := strings.ToLower(title); strings.HasPrefix(lower, "mcp__") {
		return only(own, strings.HasPrefix(title[len("mcp__"):], server.Name+"__") ||
			strings.HasPrefix(lower, "mcp__"+strings.ReplaceAll(server.Name, "-", "_")+"__"))
	}
	if len(server.Tools) == 0 {
		// Without the tools' names, only the server's before one identifier is safe.
		return only(said, regexp.MustCompile(`^(mcp_)?`+regexp.QuoteMeta(server.Name)+`([-_./]|: )\w+$`).MatchString(title))
	}
	// Alone, the words in another order or with humps are other tools' names, as "Write file" and "TaskCreate" are.
	apart := significant(hump.ReplaceAllString(title, "$1 $2"))
	for name, description := range server.Tools {
		tool := significant(name)
		if slices.Equal(said, tool) || slices.Equal(apart, slices.Concat(tool, own)) || quotes(title, said, description) {
			return said
		}
		if full := slices.Concat(own, tool); begins(apart, full) || standsAlone(server.Name, title) && sameWords(apart, full) {
			return apart[:len(full)]
		}
		if begins(said, own) && quotes(title, said[len(own):], description) ||
			standsAlone(server.Name, title) && slices.Equal(said, slices.Concat(significant(description), own)) {
			return said
		}
	}
	return nil
}

// quotes reports whether the words of a title are a description: all of it, its first sentence, or what fits before an ellipsis.
func quotes(title string, said []string, description string) bool {
	whole := significant(description)
	sentence, _, _ := strings.Cut(description, ". ")
	if strings.HasSuffix(title, "...") || strings.HasSuffix(title, "…") {
		// The last word may be cut in two.
		return len(said) >= minQuoted && strings.HasPrefix(strings.Join(whole, " "), strings.Join(said, " "))
	}
	return len(said) > 0 && (slices.Equal(said, whole) || slices.Equal(said, significant(sentence)))
}

// standsAlone reports whether the title has the server's name, and not only as the end of a longer one such as task-tracker.
func standsAlone(name, title string) bool {
	return regexp.MustCompile(`(?i)(^|[^\w-]|mcp[-_])` + regexp.QuoteMeta(name)).MatchString(title)
}

// significant returns the words of a title, without the filler and any arguments that follow as JSON.
func significant(title string) []string {
	title, _, _ = strings.Cut(strings.ToLower(title), "{")
	return slices.DeleteFunc(wordBreak.Split(title, -1), func(word string) bool { return word == "" || slices.Contains(filler, word) })
}

func begins(words, with []string) bool { return slices.Equal(words[:min(len(words), len(with))], with) }

func sameWords(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func only(words []string, when bool) []string {
	if when {
		return words
	}
	return nil
}
