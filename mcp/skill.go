package mcp

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

var (
	//go:embed skill.md
	skillIntroduction string
	//go:embed rules.md
	rules string
)

// alsoInSkill are operations that are no tools, yet an agent on plain HTTP needs.
var alsoInSkill = []*api.Spec{
	api.MemberMe.Spec, api.ProjectList.Spec, api.RunHeartbeat.Spec, api.RunEnd.Spec,
	api.ChatTake.Spec, api.ChatUnread.Spec, api.AskGet.Spec,
}

// Skill returns the Markdown skill that teaches an agent to work at publicURL with curl.
func Skill(publicURL string) string {
	var text strings.Builder
	text.WriteString(strings.ReplaceAll(skillIntroduction, "{{url}}", strings.TrimRight(publicURL, "/")))
	for _, spec := range api.Operations() {
		if spec.Tool == "" && !slices.Contains(alsoInSkill, spec) {
			continue
		}
		fmt.Fprintf(&text, "\n### %s\n\n%s. Needs the level %s.\n", spec.Name, spec.Summary, spec.Level)
		if input := (Tool{Spec: spec}).input(); len(input.Properties) > 0 {
			text.WriteString("\n")
			writeFields(&text, input, "")
		}
	}
	return text.String()
}

// Rules returns the short Markdown skill on how to behave in the team.
func Rules() string { return rules }

// writeFields lists an object's fields, the required ones first.
func writeFields(text *strings.Builder, object *schema, indent string) {
	names := slices.Clone(object.Required)
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i, name := range names {
		field := object.Properties[name]
		fmt.Fprintf(text, "%s- `%s` (%s", indent, name, typeName(field))
		if i < len(object.Required) {
			text.WriteString(", required")
		}
		text.WriteString(strings.TrimSuffix("): "+field.Description, ": ") + "\n")
		if field.Items != nil {
			field = field.Items
		}
		writeFields(text, field, indent+"  ")
	}
}

func typeName(field *schema) string {
	switch {
	case field.Items != nil:
		return "array of " + typeName(field.Items)
	case field.isTime:
		return "RFC 3339 time"
	case field.Enum != nil:
		values := make([]string, len(field.Enum))
		for i, value := range field.Enum {
			values[i] = fmt.Sprint(value)
		}
		return strings.Join(values, " | ")
	}
	return field.Type
}
