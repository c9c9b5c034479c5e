package gitrepo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAddresses(t *testing.T) {
	for _, c := range [][3]string{
		{"https://host/team/web.git", "../lib.git", "[https://host/team/lib.git]"},
		{"https://host/team/web.git/", "../../other/lib", "[https://host/other/lib]"},
		{"https://host/web.git", "../../../elsewhere/lib", "[https://host/elsewhere/lib]"},
		{"git@host:team/web.git", "../lib.git", "[git@host:team/lib.git]"},
		{"/srv/web.git", "./lib", "[/srv/web.git/lib]"},
		{"https://host:3000/team/web.git", "git@HOST:team/lib.git", "[https://host:3000/team/lib.git git@HOST:team/lib.git]"},
		{"git@host:team/web.git", "https://host/team/lib.git", "[git@host:team/lib.git https://host/team/lib.git]"},
		{"https://host/team/web.git", "git@other:team/lib.git", "[git@other:team/lib.git]"},
		{"https://host/team/web.git", "/srv/lib.git", "[/srv/lib.git]"},
	} {
		assert.Equal(t, c[2], fmt.Sprint(ParseAddress(c[0]).Addresses(c[1])), "%s in %s", c[1], c[0])
	}
}

func TestSameServer(t *testing.T) {
	for url, want := range map[string]bool{
		"https://me@HOST/lib": true, "http://host/lib": false, "https://host:8443/lib": false, "https://host@other/lib": false,
		"https://other#@host/lib": false, "https://other?@host/lib": false, "host:lib": false,
	} {
		assert.Equal(t, want, ParseAddress("https://host/web").SameServer(ParseAddress(url)), url)
	}
}

func TestPointedTo(t *testing.T) {
	oid := strings.Repeat("a", 64)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + oid + "\nsize 12\n"
	for text, want := range map[string]string{
		pointer: oid, strings.ReplaceAll(pointer, "\n", "\r\n"): oid,
		"": "", "See:\n" + pointer: "", pointer + "is a pointer": "", strings.Replace(pointer, "aaa", "../", 1): "",
	} {
		assert.Equal(t, want, PointedTo([]byte(text)), text)
	}
}
