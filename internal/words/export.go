package words

import (
	"encoding/json"
	"strings"
)

// JSON is the catalogue in one language, for a client that fills the wordings in itself.
// Each key has its plural forms, or only "other".
func JSON(language string) []byte {
	all := map[string]map[string]string{}
	for key, e := range catalogue() {
		if !strings.HasSuffix(key, hintSuffix) {
			all[key] = e.forms(language)
		}
	}
	encoded, _ := json.Marshal(all) // Strings always encode.
	return encoded
}
