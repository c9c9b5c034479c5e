package hosting

import (
	"fmt"
	"strings"

	"uix.su/teamboard/api"
)

// Storable holds a text from a host to the limits of the tracker's own input.
func Storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), api.MaxTextBytes)], "\x00", ""), "")
}

// Printable makes one short line, without the token, of what a host said.
func Printable(said, token string) string {
	said = strings.ReplaceAll(strings.ReplaceAll(strings.ToValidUTF8(said, ""), "\x00", ""), token, "***")
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(said), " "))
}

// Mark starts a comment of the tracker's, so that it is not made twice. Readers do not see it.
func Mark(key string) string { return "<!-- teamboard:" + key + " -->\n" }
