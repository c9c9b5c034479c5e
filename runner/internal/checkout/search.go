package checkout

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// minSecret keeps passed settings such as "1" or "true" from matching ordinary text.
	minSecret = 8
	// maxKeyMatch bounds what a pattern of keyForms matches.
	maxKeyMatch = 1 << 10
	chunk       = 1 << 20
)

// keyForms match the start of a private key, and not code that only names its header.
var keyForms = []*regexp.Regexp{
	regexp.MustCompile(`-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){1,80}[\w+/][\w+/=\s\\:,-]{0,200}`),
	regexp.MustCompile(`PuTTY-User-Key-File-\d: [\w+/=\s:@.-]{1,200}`),
	regexp.MustCompile(`AGE-SECRET-KEY-1[0-9A-Z]{58}`),
}

// traces is what a search found in one text.
type traces struct {
	secret bool
	// keys holds the start of each private key.
	keys []string
}

type secret struct {
	forms [][]byte
	// public reports a value that the base branch already shows, such as the name of a region.
	public func() bool
}

// search looks for the runner's secrets and for private keys. It serves one goroutine.
type search struct {
	secrets []secret
	// overlap is how much of a chunk is read again with the next, so that no match is cut in two.
	overlap int
	buffer  []byte
	// unfolded is the chunk as secrets are looked for in it.
	unfolded []byte
}

func (c *Checkout) newSearch(ctx context.Context) *search {
	values := append([]string{c.store.Token}, c.runSecrets...)
	if c.store.Secrets != nil {
		values = append(values, c.store.Secrets()...)
	}
	s := &search{overlap: maxKeyMatch}
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) < minSecret {
			continue
		}
		found := secret{forms: forms(value), public: sync.OnceValue(func() bool {
			_, err := c.mirror.git(ctx, Command{Stdin: strings.NewReader(value)}, "grep", "--quiet", "--fixed-strings", "-f", "-", "HEAD")
			return err == nil && !strings.Contains(value, "\n") // git takes each line for a pattern
		})}
		for _, form := range found.forms {
			s.overlap = max(s.overlap, len(form))
		}
		s.secrets = append(s.secrets, found)
	}
	s.buffer = make([]byte, s.overlap+chunk)
	return s
}

// forms returns a value as it appears in plain text, JSON, a URL and base64, each in the ways that common encoders write it.
func forms(value string) [][]byte {
	texts := []string{value}
	for _, escapeHTML := range []bool{false, true} {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(value) // a string cannot fail
		text := quoted.String()[1 : quoted.Len()-2]
		texts = append(texts, text, strings.ReplaceAll(text, "/", `\/`))
	}
	query := url.QueryEscape(value)
	component := strings.ReplaceAll(query, "+", "%20")
	texts = append(texts, query, component, strings.ReplaceAll(component, "%2F", "/"), keptByJavaScript.Replace(component),
		url.PathEscape(value), url.User(value).String())
	// Base64 works on groups of three bytes, and the value may begin anywhere in one.
	for skip := range 3 {
		if whole := []byte(value[skip : skip+(len(value)-skip)/3*3]); len(whole) >= minSecret {
			texts = append(texts, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
	}
	slices.Sort(texts)
	var all [][]byte
	for _, text := range slices.Compact(texts) {
		all = append(all, new(unfolder).append(nil, []byte(text)))
	}
	return all
}

var keptByJavaScript = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// unfolder drops what layout puts inside a value: line breaks, as in wrapped base64,
// the indentation after them, as in YAML, and the zero bytes of UTF-16.
type unfolder struct{ indenting bool }

func (u *unfolder) append(to, text []byte) []byte {
	for _, b := range text {
		switch {
		case b == '\n' || b == '\r':
			u.indenting = true
		case b == 0, u.indenting && (b == ' ' || b == '\t'):
		default:
			to, u.indenting = append(to, b), false
		}
	}
	return to
}

// in reads a text of any size to its end.
func (s *search) in(text io.Reader) (found traces, err error) {
	var unfold unfolder
	s.unfolded = s.unfolded[:0]
	for kept := 0; ; kept = copy(s.buffer, s.buffer[chunk:]) {
		n, err := io.ReadFull(text, s.buffer[kept:])
		window := s.buffer[:kept+n]
		s.unfolded = unfold.append(slices.Delete(s.unfolded, 0, max(len(s.unfolded)-s.overlap, 0)), window[kept:])
		found.secret = found.secret || slices.ContainsFunc(s.secrets, func(secret secret) bool {
			return slices.ContainsFunc(secret.forms, func(form []byte) bool { return bytes.Contains(s.unfolded, form) }) && !secret.public()
		})
		for _, form := range keyForms {
			for _, key := range form.FindAll(window, 100) {
				// What follows a short key is the file's own text, which may change.
				key, _, _ = bytes.Cut(key, []byte("-----END"))
				found.keys = append(found.keys, string(key))
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return found, nil
		} else if err != nil {
			return found, err
		}
	}
}
