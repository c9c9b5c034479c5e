package richtext

import "strings"

// inLanguage drops what would change a block's fence or end its line, since a sender may name any language.
var inLanguage = strings.NewReplacer("`", "", "\n", " ", "\r", " ")

// Markdown writes t as Markdown. Unformatted text stays as typed, because agents
// read the source and people in a chat write Markdown by hand too.
func (t Text) Markdown() string {
	var b strings.Builder
	for i, run := range t {
		if !run.Block {
			b.WriteString(run.inline())
			continue
		}
		if i > 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
		fence := backticks(run.Text, "```")
		b.WriteString(fence + inLanguage.Replace(run.Language) + "\n" + strings.TrimSuffix(run.Text, "\n") + "\n" + fence)
		if i+1 < len(t) && !strings.HasPrefix(t[i+1].Text, "\n") {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func (r Run) inline() string {
	// Markdown's delimiters must touch what they enclose.
	core := strings.TrimSpace(r.Text)
	if core == "" {
		return r.Text
	}
	before, after, _ := strings.Cut(r.Text, core)
	if r.Code {
		fence := backticks(core, "`")
		if len(fence) > 1 {
			core = " " + core + " "
		}
		core = fence + core + fence
	}
	if r.URL != "" {
		label := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(core)
		core = "[" + label + "](" + strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(r.URL) + ")"
	}
	if r.Strike {
		core = "~~" + core + "~~"
	}
	if r.Italic {
		core = "*" + core + "*"
	}
	if r.Bold {
		core = "**" + core + "**"
	}
	return before + core + after
}

// backticks lengthens fence until code does not contain it.
func backticks(code, fence string) string {
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence
}
