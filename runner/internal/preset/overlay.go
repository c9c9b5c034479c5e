package preset

import (
	"encoding/json"

	"uix.su/teamboard/internal/words"
)

type object = map[string]any

// overlaid lays ours over the JSON configuration that the user put in a variable.
func (l Launch) overlaid(variable string, ours object) (string, error) {
	config := object{}
	if theirs := l.Getenv(variable); theirs != "" {
		if err := json.Unmarshal([]byte(theirs), &config); err != nil || config == nil {
			return "", words.Error("runner.not_object", "variable", variable)
		}
	}
	overlay(config, ours)
	content, err := json.Marshal(config)
	return string(content), err
}

func overlay(base, top object) {
	for key, value := range top {
		under, baseIsObject := base[key].(object)
		if over, ok := value.(object); ok && baseIsObject {
			overlay(under, over)
		} else {
			base[key] = value
		}
	}
}
