// Package gitrepo knows the forms of Git LFS pointers, submodule lists and raw diffs,
// which the tracker and the runner both read. It runs nothing.
package gitrepo

import (
	"os"
	"path"
	"regexp"
	"slices"
)

// MaxPointer is the size of the largest file that git-lfs takes for a pointer.
const MaxPointer = 1024

var pointerForm = regexp.MustCompile(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize [1-9]\d*\s*$`)

// PointedTo returns the id of the LFS object that a file stands for, or nothing if it is no pointer.
func PointedTo(content []byte) string {
	if match := pointerForm.FindSubmatch(content); match != nil {
		return string(match[1])
	}
	return ""
}

// LFSPath is where git-lfs keeps an object, under a repository's git directory.
func LFSPath(oid string) string { return path.Join("lfs/objects", oid[:2], oid[2:4], oid) }

// UsesLFS returns the arguments with which git exits with 0 if one of the commits gives files to LFS, and else with 1.
func UsesLFS(commits ...string) []string {
	return slices.Concat([]string{"grep", "--quiet", "-E", "^[^#]*filter=lfs"}, commits, []string{"--", ":(glob)**/.gitattributes"})
}

// LFSOptions returns git's options with which git-lfs, in a bare mirror, reaches url as "origin".
func LFSOptions(url string) []string {
	// Unlike git, git-lfs takes a path only if it is spelled exactly.
	if address := ParseAddress(url); address.Scheme == "file" {
		address.Path = path.Clean(address.Path)
		if _, err := os.Stat(address.Path); err != nil {
			address.Path += ".git"
		}
		url = address.String()
	}
	return []string{"-c", "remote.origin.url=" + url, "-c", "lfs.storage=lfs", "-c", "lfs.locksverify=false",
		"-c", "lfs.fetchrecentalways=false", "-c", "lfs.transfer.maxretries=2"}
}
