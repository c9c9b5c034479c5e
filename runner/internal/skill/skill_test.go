package skill

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADescriptionIsFoundAsPeopleWriteIt(t *testing.T) {
	const want = "Use when: you fix issue #1, or the “схема”."
	usual := "---\nname: fix\ndescription: " + want + "\nlicense: MIT\n---\n\n# Fix\n\nSteps.\n"
	with := func(value string) string { return strings.Replace(usual, want, value, 1) }
	for name, text := range map[string]string{
		"usual":             usual,
		"from Windows":      "\ufeff" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"blank lines first": "\n\n" + usual,
		"trailing spaces":   strings.ReplaceAll(usual, "\n", "  \n"),
		"double quotes":     with(`"` + want + `"`),
		"single quotes":     with(`'` + want + `'`),
		"folded":            with(">-\n  Use when: you fix issue #1,\n\n  or the “схема”."),
		"literal":           with("|\n  " + want),
		"continued":         with("\n  Use when: you fix issue #1,\n\tor the “схема”."),
		"capital":           strings.Replace(usual, "description", "Description", 1),
		"only a header":     "---\ndescription: " + want + "\n---",
		"nested namesake":   "---\nmetadata:\n  description: other\ndescription: " + want + "\n---\n",
		"no header":         "# Fix\n\nUse when: you fix issue #1,\nor the “схема”.\n\nSteps.\n",
		"empty header":      "---\n---\n" + want + "\n\n---\n",
		"empty description": "---\ndescription:\nname: fix\n---\n# Fix\n" + want,
	} {
		description, err := Description(text)
		assert.NoError(t, err, name)
		assert.Equal(t, want, description, name)
	}
	for text, cause := range map[string]string{"": "no description", "# Fix": "no description", "---\nname: fix\n": "closing", with(`"a "b" c"`): "YAML"} {
		_, err := Description(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestOnlyAFoldersMainFileIsASkill(t *testing.T) {
	for path, want := range map[string]bool{"skills/fix/SKILL.md": true, "skills/fix/skill.md": true, "skills/SKILL.md": false,
		"skills/fix/more/SKILL.md": false, "docs/skills/fix/SKILL.md": false} {
		assert.Equal(t, want, Is(path), path)
	}
}
