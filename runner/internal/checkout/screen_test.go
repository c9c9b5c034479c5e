package checkout

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	passed = "made-up/key+0123456789"
	// keyLine writes a made-up key in two parts, so that this file holds none.
	keyLine = `printf -- '-----BEGIN OPENSSH PRIVATE %s\nbWFkZSB1cA==\n-----END OPENSSH PRIVATE KEY-----\n' KEY----- `
)

func withSecret(t *testing.T, line string) (*site, *Checkout) {
	s := newSite(t, line)
	s.Secrets = func() []string { return []string{passed, "eu-central-1", "true"} }
	return s, s.open(s.Store, "run/1")
}

// pushed is everything that the remote stores.
func (s *site) pushed() string {
	s.t.Helper()
	return s.sh(s.remote, "git cat-file --batch-all-objects --batch; find . -path './lfs/*' -type f -exec cat {} +")
}

func TestPassedSecretIsNeverPushed(t *testing.T) {
	for name, c := range map[string]struct{ line, path string }{
		"in a new file":     {"echo $key > settings", "settings"},
		"in an edit":        {"echo $key >> file", "file"},
		"in a commit":       {"echo $key > settings; git add .; git commit -qm add", "settings"},
		"in a binary file":  {"{ head -c 1049590 /dev/zero; echo $key; } > program", "program"},
		"in an LFS file":    {"echo $key > new.psd", "new.psd"},
		"in base64":         {"echo user:$key | base64 > settings", "settings"},
		"in a name":         {"mkdir made-up; touch $key", passed},
		"in a link":         {"ln -s $key link", "link"},
		"the runner's own":  {"echo " + token + " > settings", "settings"},
		"in a removed file": {line: "echo $key > settings; git add .; git commit -qm add; git rm -q settings; git commit -qm remove"},
		"in a message":      {line: "git commit -q --allow-empty -m $key"},
	} {
		t.Run(name, func(t *testing.T) {
			s, checkout := withSecret(t, "echo '*.psd filter=lfs' > .gitattributes")
			s.sh(checkout.Path, "echo x > page; key="+passed+"; "+c.line)
			require.NoError(t, checkout.Save(t.Context()))
			assert.Equal(t, "page", s.changed("run/1"))
			if c.path != "" {
				assert.Contains(t, s.unsaved(checkout), "held back from the push ("+c.path+")")
				s.refused(checkout, "configuration is in "+c.path+".")
				s.refused(checkout, "cannot be confirmed")
				s.sh(checkout.Path, "rm "+c.path+"; echo one > file")
			}
			s.commit(checkout)
			assert.Equal(t, "page", s.changed("run/1"))
			assert.NotContains(t, s.pushed(), "0123456789")
			assert.Empty(t, s.unsaved(checkout))
		})
	}
}

func TestDoubtfulFilesAreRefusedOnce(t *testing.T) {
	s, c := withSecret(t, "")
	s.sh(c.Path, "mkdir app; echo A=1 > app/.env.local; head -c 11000000 /dev/zero > dump; "+keyLine+"> id; git add .; git commit -qm mine; echo x > page")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, "page", s.changed("run/1"))
	s.refused(c, "private key is in id", "app/.env.local is a new file", "dump is larger than 10 MiB", "submit again")

	s.sh(c.Path, "echo B=1 > .env; rm dump")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, "page", s.changed("run/1"), "a refusal alone confirms nothing")
	_, err := c.Commit(t.Context(), "Change")
	require.ErrorContains(t, err, ".env is a new file")
	assert.NotContains(t, err.Error(), "app/")
	s.commit(c)
	assert.Equal(t, ".env\napp/.env.local\nid\npage", s.changed("run/1"))
	assert.Empty(t, s.sh(s.remote, "git log --oneline run/1 -- dump"))

	c = s.rework()
	s.sh(c.Path, "echo C=1 >> .env")
	s.commit(c)
}

func TestOrdinaryChangesPassAtOnce(t *testing.T) {
	s, c := withSecret(t, "echo region=eu-central-1 > .env; head -c 11000000 /dev/zero > data; "+keyLine+"> fixture")
	s.sh(c.Path, `echo A=1 >> .env; echo A= > .env.example; git mv data renamed; echo more >> fixture; echo eu-central-1 true > page
echo 'header = "-----BEGIN RSA PRIVATE KEY-----"' > parser; git add .; git commit -qm mine`)
	assert.Equal(t, s.sh(c.Path, "git rev-parse HEAD"), s.commit(c))
}

func TestSecretInAMergeLeavesItAMerge(t *testing.T) {
	s, c := withSecret(t, "")
	s.sh(c.Path, "echo mine > file")
	first := s.commit(c)
	s.push("echo theirs > file")
	c = s.rework("file")
	s.sh(c.Path, "echo "+passed+" > file; git commit -qam merge; echo ours > file")
	s.commit(c)
	assert.Equal(t, first+" "+s.sh(s.remote, "git rev-parse main"), s.sh(s.remote, "git log -1 --format=%P run/2"))
	assert.NotContains(t, s.pushed(), passed)
}

func TestWithheldFilesOutlastAnotherHoldersWork(t *testing.T) {
	s, c := withSecret(t, "")
	s.sh(c.Path, "echo "+passed+" mine > notes")
	require.NoError(t, c.Save(t.Context()))
	other := s.open(s.newStore(), "run/2", "run/1")
	s.sh(other.Path, "echo theirs > file")
	require.NoError(t, other.Save(t.Context()))
	c = s.open(s.Store, "run/3", "run/2", "run/1")
	assert.Equal(t, "theirs\n"+passed+" mine", s.sh(c.Path, "cat file ../../kept/*/notes"))
}

func TestSearchFindsASecretAcrossChunks(t *testing.T) {
	t.Parallel()
	s := &search{overlap: maxKeyMatch, buffer: make([]byte, maxKeyMatch+chunk), secrets: []secret{{forms(passed), func() bool { return false }}}}
	for _, edge := range []int{chunk, chunk + maxKeyMatch, 2*chunk + maxKeyMatch} {
		for before := range len(passed) + 1 {
			found, err := s.in(bytes.NewReader(fmt.Append(nil, strings.Repeat(" ", edge-before), passed)))
			require.NoError(t, err)
			assert.True(t, found.secret, "%d bytes before %d", before, edge)
		}
	}
}

func TestSearchFindsASecretHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	const phrase, lines = "made up/key&(0123)???", "made-up-first\nmade-up-second"
	long := strings.Repeat("made-up-0123456789", 6)
	encoded := base64.StdEncoding.EncodeToString([]byte(long))
	s := (&Checkout{Dir: Dir{store: &Store{}}, runSecrets: []string{phrase, lines, long}}).newSearch(t.Context())
	for i := range s.secrets {
		s.secrets[i].public = func() bool { return false }
	}
	for text, want := range map[string]bool{
		encoded[:76] + "\n" + encoded[76:]:                  true,
		base64.URLEncoding.EncodeToString([]byte(phrase)):   true,
		"made%20up%2Fkey%26%280123%29%3F%3F%3F":             true,
		"made%20up/key%26%280123%29%3F%3F%3F":               true,
		"made%20up%2Fkey%26(0123)%3F%3F%3F":                 true,
		`made up\/key&(0123)???`:                            true,
		`made up/key\u0026(0123)???`:                        true,
		"key: |\r\n  made-up-first\r\n  made-up-second\r\n": true,
		strings.Join(strings.Split(phrase, ""), "\x00"):     true,
		"madeup/key&(0123)???":                              false,
		"made-up-first made-up-second":                      false,
	} {
		found, err := s.in(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, want, found.secret, "%q", text)
	}
}

func TestIgnoredOutputOfTheSetupIsRefusedOnce(t *testing.T) {
	s, c := withSecret(t, "printf 'deps/\\n*.cfg\\n' > .gitignore")
	require.NoError(t, c.Disregard(t.Context(), func() { s.sh(c.Path, "mkdir deps app; echo d > deps/d; echo l > app/local.cfg") }))
	s.sh(c.Path, "echo '*.tmp' > .gitignore; echo x > app/page; mkdir .teamboard; echo '*' > .teamboard/.gitignore; git add -f .teamboard")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, ".gitignore\napp/page", s.changed("run/1"))
	s.refused(c, "Git ignored .teamboard/.gitignore, app/local.cfg, deps/d when")
	s.sh(c.Path, "git rm -qrf .teamboard; echo deps/ >> .gitignore")
	s.commit(c)
	assert.Equal(t, ".gitignore\napp/local.cfg\napp/page", s.changed("run/1"))
}
