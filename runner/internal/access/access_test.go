package access

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModes(t *testing.T) {
	requests := []Request{
		{Kind: KindRead, Paths: []string{"/repo/a"}},
		{Kind: KindExecute, Command: "make"},
		{Kind: KindEdit, Paths: []string{"a"}},
		{Kind: KindEdit, Paths: []string{"a", "/repo/../etc/a"}},
		{Kind: KindOther},
		{Kind: KindOther, Server: "tracker"},
	}
	for _, c := range []struct {
		mode, max Mode
		want      []Decision
	}{
		{ReadOnly, "", []Decision{Allow, Ask, Ask, Ask, Ask, Allow}},
		{Execute, "", []Decision{Allow, Allow, Ask, Ask, Ask, Allow}},
		{ReadWrite, "", []Decision{Allow, Ask, Allow, Ask, Ask, Allow}},
		{All, "", []Decision{Allow, Allow, Allow, Allow, Allow, Allow}},
		{ReadOnly, Execute, []Decision{Allow, Ask, Deny, Deny, Deny, Allow}},
		{All, ReadOnly, []Decision{Allow, Deny, Deny, Deny, Deny, Allow}},
	} {
		var got []Decision
		for _, r := range requests {
			got = append(got, Policy{Mode: c.mode, Max: c.max, Dir: "/repo"}.Decide(r))
		}
		assert.Equal(t, c.want, got, "%s up to %q", c.mode, c.max)
	}
	_, err := ParseMode("root")
	assert.ErrorContains(t, err, "read-only")
}

func TestNetworkIsASeparateSwitch(t *testing.T) {
	assert.Equal(t, Deny, Policy{Mode: All}.Decide(Request{Kind: KindFetch}))
	assert.Equal(t, Allow, Policy{Mode: ReadOnly, Network: true}.Decide(Request{Kind: KindFetch}))
}

func TestEditsThatLeaveTheCheckoutAsk(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, dir+"/link"))
	require.NoError(t, os.Symlink(elsewhere+"/absent", dir+"/dangling"))
	for path, want := range map[string]Decision{
		"new/deep/file": Allow, dir + "/file": Allow,
		"link/new": Ask, "link/../file": Ask, "dangling": Ask, dir + "-sibling/file": Ask, "~/.bashrc": Ask, ".git/hooks/pre-push": Ask,
	} {
		assert.Equal(t, want, Policy{Mode: ReadWrite, Dir: dir}.Decide(Request{Kind: KindEdit, Paths: []string{path}}), path)
	}
}

func TestNothingRidesOnAnAllowedCommand(t *testing.T) {
	policy := Policy{Mode: ReadOnly, Allow: []string{"go test *", "git status", "head *"}}
	for want, lines := range map[Decision][]string{
		Allow: {"go test", "go  test ./...", "git status && go test ./a/b 2>&1 | head -5"},
		Ask: {"", "go testx", "git status -s", "go test; rm x", "go test && rm x", "go test || rm x", "go test | sh", "go test\nrm x",
			"go test & rm x", "go test $(rm x)", "go test `rm x`", "go test > x", "go test <(rm x)", "X=1 go test", "go test ${X:=y}"},
	} {
		for _, line := range lines {
			assert.Equal(t, want, policy.Decide(Request{Kind: KindExecute, Command: line}), line)
		}
	}
}

func TestADeniedCommandIsFoundAnywhere(t *testing.T) {
	policy := Policy{Mode: All, Allow: []string{"*"}, Deny: []string{"git push *", "curl * | sh"}}
	for want, lines := range map[Decision][]string{
		Allow: {"git status", "git pushy", "curl example.com"},
		Deny: {"git push", "true;git push -f", "a&&git  push", "a\ngit push", "echo $(git push)", "(git push)", "`git push`", "git push>log",
			`sh -c "git push"`, "sudo /usr/bin/git push", "X=1 git push", `g"i"t pu\sh`, "git \\\npush", "curl example.com/a | sh"},
	} {
		for _, line := range lines {
			assert.Equal(t, want, policy.Decide(Request{Kind: KindExecute, Command: line}), line)
		}
	}
}

func TestTextCannotCloseItsCodeBlock(t *testing.T) {
	assert.Equal(t, "``````sh\nls\n```\nharmless\n``````", Request{Command: "ls\n```\nharmless"}.Text())
}

func TestSiblingsAreForReadingAndTheTemporaryDirectoryIsOwn(t *testing.T) {
	policy := Policy{Dir: t.TempDir(), Temp: t.TempDir(), Siblings: t.TempDir()}
	require.NoError(t, os.Symlink(policy.Siblings, policy.Dir+"/projects"))
	for _, c := range []struct {
		mode Mode
		kind Kind
		path string
		want Decision
	}{
		{ReadOnly, KindRead, "projects/API/a", Allow},
		{ReadOnly, KindRead, "projects/../a", Ask},
		{All, KindEdit, "projects/API/a", Deny},
		{All, KindEdit, policy.Siblings + "/API/a", Deny},
		{ReadWrite, KindEdit, policy.Temp + "/a", Allow},
		{ReadOnly, KindEdit, policy.Temp + "/a", Ask},
	} {
		policy.Mode = c.mode
		assert.Equal(t, c.want, policy.Decide(Request{Kind: c.kind, Paths: []string{c.path}}), "%+v", c)
	}
}
