package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// oldestGlibc is the minor version of the oldest glibc 2 that has the symbols which a build from Debian 12 uses.
const oldestGlibc = 34

// library is one that PostgreSQL's programs load, with the packages that hold it.
type library struct{ file, debian, fedora string }

var linuxLibraries = []library{
	{"libssl.so.3", "libssl3", "openssl-libs"},
	{"libcrypto.so.3", "libssl3", "openssl-libs"},
	{"libxml2.so.2", "libxml2", "libxml2"},
	{"libgssapi_krb5.so.2", "libgssapi-krb5-2", "krb5-libs"},
	{"liblz4.so.1", "liblz4-1", "lz4-libs"},
	{"libzstd.so.1", "libzstd1", "libzstd"},
	{"libz.so.1", "zlib1g", "zlib"},
}

// host is what decides whether the pinned build can run on a system. What could not be found out is empty.
type host struct {
	os, arch string
	musl     bool
	// glibc is the minor version of glibc 2.
	glibc int
	noTar bool
	// lacks are the files of the libraries that the system does not have.
	lacks []string
}

func inspectHost(ctx context.Context) host {
	h := host{os: runtime.GOOS, arch: runtime.GOARCH}
	_, err := exec.LookPath("tar")
	h.noTar = err != nil
	if h.os == "darwin" {
		prefix := map[string]string{"arm64": "/opt/homebrew", "amd64": "/usr/local"}[h.arch]
		if openssl := prefix + "/opt/openssl@3/lib/libssl.3.dylib"; !exists(openssl) {
			h.lacks = []string{openssl}
		}
		return h
	}
	// Only glibc answers this. musl's loader alone proves nothing, since Debian can have both.
	version, _ := exec.CommandContext(ctx, "getconf", "GNU_LIBC_VERSION").Output()
	if match := glibcVersion.FindSubmatch(version); match != nil {
		h.glibc, _ = strconv.Atoi(string(match[1]))
	}
	h.musl = h.glibc == 0 && exists("/lib/ld-musl-*")
	if known, err := exec.CommandContext(ctx, "/sbin/ldconfig", "-p").Output(); err == nil {
		for _, l := range linuxLibraries {
			if !strings.Contains(string(known), "\t"+l.file+" ") {
				h.lacks = append(h.lacks, l.file)
			}
		}
	}
	return h
}

var glibcVersion = regexp.MustCompile(`glibc 2\.(\d+)`)

func exists(pattern string) bool {
	matches, _ := filepath.Glob(pattern)
	return len(matches) > 0
}

// obstacle says why a download would be in vain. A library that the system lacks is no such reason, since an archive may bring its own.
func (h host) obstacle() error {
	switch {
	case h.musl:
		return errors.New("the pinned build needs glibc, and this system has musl")
	case h.glibc != 0 && h.glibc < oldestGlibc:
		return fmt.Errorf("the pinned build needs glibc 2.%d or later, and this system has 2.%d", oldestGlibc, h.glibc)
	case h.noTar:
		return errors.New("unpacking the pinned build needs the program tar")
	}
	return nil
}

// The loaders of Linux and macOS name the first library that they miss.
var (
	missingLibrary = regexp.MustCompile(`loading shared libraries: (\S+): cannot open|Library not loaded: '?([^\s']+)`)
	systemTooOld   = regexp.MustCompile(`GLIBC_[\d.]+' not found|newer than running OS`)
)

// explain adds to the failure of a PostgreSQL program what would mend it, if its loader has said enough.
func (h host) explain(failure error) error {
	if systemTooOld.MatchString(failure.Error()) {
		return fmt.Errorf("%w\nThese programs were built for a newer system", failure)
	}
	match := missingLibrary.FindStringSubmatch(failure.Error())
	if match == nil {
		return failure
	}
	file := cmp.Or(match[1], match[2])
	if command := h.libraryCommand([]string{file}); command != "" {
		return fmt.Errorf("%w\nThey need the library %s: run %s", failure, file, h.libraryCommand(append([]string{file}, h.lacks...)))
	}
	return fmt.Errorf("%w\nThey need the library %s", failure, file)
}

// libraryCommand installs those of the libraries whose packages are known. It is empty if there are none.
func (h host) libraryCommand(files []string) string {
	if h.os == "darwin" {
		if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "/openssl@3/") }) {
			return "`brew install openssl@3`"
		}
		return ""
	}
	var debian, fedora []string
	for _, l := range linuxLibraries {
		if slices.Contains(files, l.file) && !slices.Contains(debian, l.debian) {
			debian, fedora = append(debian, l.debian), append(fedora, l.fedora)
		}
	}
	if debian == nil {
		return ""
	}
	return fmt.Sprintf("`sudo apt install %s` (Debian, Ubuntu) or `sudo dnf install %s` (Fedora)", strings.Join(debian, " "), strings.Join(fedora, " "))
}

// installAdvice is a sentence that ends every failure to find PostgreSQL.
func (h host) installAdvice() string {
	command := "`sudo apt install postgresql` (Debian, Ubuntu) or `sudo dnf install postgresql-server postgresql-contrib` (Fedora)"
	switch {
	case h.os == "darwin":
		command = "`brew install postgresql@18`"
	case h.musl:
		command = "`apk add postgresql postgresql-contrib` (Alpine)"
	}
	return fmt.Sprintf("Install PostgreSQL %d or later with %s, or set TEAMBOARD_DATABASE_URL to a database that you run", oldestMajor, command)
}
