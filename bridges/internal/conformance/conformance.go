// Package conformance is what the tracker relies on in every forge, as tests. Each adapter runs them from its own.
package conformance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

const (
	patience = 2 * time.Minute
	retry    = 100 * time.Millisecond
)

type files = map[string]string

// Subject is a hosted forge under test.
type Subject struct {
	// Repo makes a repository whose main has a README.md.
	Repo func(*testing.T) *forgetest.Repo
	// PageSize is the most that the forge lists at once.
	PageSize int
	// Reruns says that its API can run a job again.
	Reruns bool
}

// Hosted runs the whole suite.
func Hosted(t *testing.T, subject Subject) {
	for name, test := range map[string]func(*scene){
		"git":                                     func(s *scene) { Git(s.T, s.host, s.repo.URL, s.work) },
		"a check says what is missing":            checkSaysWhatIsMissing,
		"protection keeps the other rules":        protectionKeepsOtherRules,
		"a pull request is opened and changed":    pullIsOpenedAndChanged,
		"every refusal to merge has its reason":   refusalsHaveReasons,
		"statuses are read in full":               statusesAreReadInFull,
		"a failed job has a log":                  failedJobHasALog,
		"verdicts are read in full":               verdictsAreReadInFull,
		"one signed webhook brings each change":   webhookBringsEachChange,
		"a labelled issue is read and closed":     issueIsReadAndClosed,
		"the token is in no error and in no file": tokenStaysHidden,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &scene{T: t, Subject: subject, repo: subject.Repo(t)}
			s.host, s.hosted = s.repo.Open(s.repo.Bot)
			s.work = s.repo.Work()
			test(s)
		})
	}
}

// scene is a new repository, which the tracker has opened as the bot and a person has a working copy of.
type scene struct {
	*testing.T
	Subject
	repo   *forgetest.Repo
	host   forge.Host
	hosted forge.Hosted
	work   *gittest.Dir
}

// push commits files to a new branch, and returns its head.
func (s *scene) push(branch string, written files) string {
	s.work.Start("main")
	head := s.work.Commit(written)
	s.work.Push(branch)
	return head
}

// propose has the tracker open a pull request for a new branch.
func (s *scene) propose(branch string, written files) forge.Pull {
	s.push(branch, written)
	return must(s.hosted.PutPull(s.Context(), forge.Pull{Branch: branch, BaseBranch: "main", Title: "Add files"}))(s)
}

// must is used as must(call())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// Codes lists the codes of findings.
func Codes(findings []forge.Finding) (codes []string) {
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	return codes
}
