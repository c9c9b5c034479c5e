package github

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// guardScript decides the part that needs the pushed objects, which only git has at that moment.
const guardScript = `#!/bin/sh
printf '%s\n' "$OBJECTIONS" | while read -r ref when heading; do
	read -r reason
	[ "$ref" = "$1" ] || continue
	case $when in
	forced) git merge-base --is-ancestor "$2" "$3" && continue ;;
	merges) [ -z "$(git rev-list --merges "$2..$3")" ] && continue ;;
	esac
	printf 'error: %s\n\n- %s\n' "$heading" "$reason" >&2
	exit 1
done
`

func (s *Server) installGuard() {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, "update"), []byte(guardScript), 0o755))
}

// objection refuses the update of a ref: always, or when it is "forced", or when it brings "merges".
type objection struct {
	ref, when, reason string
	ruleset           bool
}

type objections []objection

// objections reads the commands at the start of a push.
func (r *Repo) objections(account *Account, push []byte) (all objections) {
	for _, command := range packets(push) {
		line, _, _ := bytes.Cut(command, []byte{0})
		fields := strings.Fields(string(line))
		if len(fields) != 3 || !strings.HasPrefix(fields[2], "refs/heads/") {
			continue
		}
		from, to, ref := fields[0], fields[1], fields[2]
		for _, g := range r.guards(strings.TrimPrefix(ref, "refs/heads/")) {
			add := func(applies bool, when, reason string) {
				if applies {
					all = append(all, objection{ref, when, reason, g.ruleset})
				}
			}
			// These two bind administrators in any case.
			add(to == noCommit && !g.AllowDeletions, "always", "Cannot delete this branch")
			add(to != noCommit && from != noCommit && !g.AllowForcePushes, "forced", "Cannot force-push to this branch")
			if to == noCommit || !r.binds(g, account) {
				continue
			}
			closed, unmet := g.closedTo(account), r.unmetChecks(g.Protection, to)
			add(closed != "", "always", closed)
			add(g.needsPull() || g.MergeQueue, "always", "Changes must be made through a pull request.")
			add(unmet != "", "always", unmet)
			add(g.LinearHistory && from != noCommit, "merges", "This branch must not contain merge commits.")
		}
	}
	return all
}

func (all objections) env() []string {
	var text strings.Builder
	for _, o := range all {
		heading := "GH006: Protected branch update failed"
		if o.ruleset {
			heading = "GH013: Repository rule violations found"
		}
		fmt.Fprintf(&text, "%s %s %s for %s.\n%s\n", o.ref, o.when, heading, o.ref, o.reason)
	}
	return []string{"OBJECTIONS=" + text.String()}
}

// reword puts GitHub's words for git's "hook declined" into the report, which is packets within the packets of band 1.
func (all objections) reword(answer []byte) []byte {
	if !bytes.Contains(answer, []byte(" hook declined\n")) {
		return answer
	}
	var out, report, reworded []byte
	for _, outer := range packets(answer) {
		if bytes.HasPrefix(outer, []byte{1}) {
			report = append(report, outer[1:]...)
		} else {
			out = appendPacket(out, string(outer))
		}
	}
	if report == nil {
		return answer
	}
	for _, inner := range packets(report) {
		line := string(inner)
		for _, o := range all {
			if line == "ng "+o.ref+" hook declined\n" && o.ruleset {
				line = "ng " + o.ref + " push declined due to repository rule violations\n"
			} else if line == "ng "+o.ref+" hook declined\n" {
				line = "ng " + o.ref + " protected branch hook declined\n"
			}
		}
		reworded = appendPacket(reworded, line)
	}
	return append(appendPacket(out, "\x01"+string(reworded)+"0000"), "0000"...)
}

// packets splits git's pkt-lines, up to the first flush.
func packets(data []byte) (all [][]byte) {
	for len(data) >= 4 {
		size, _ := strconv.ParseUint(string(data[:4]), 16, 16)
		if size < 4 || int(size) > len(data) {
			break
		}
		all, data = append(all, data[4:size]), data[size:]
	}
	return all
}

func appendPacket(data []byte, payload string) []byte {
	return fmt.Appendf(data, "%04x%s", len(payload)+4, payload)
}
