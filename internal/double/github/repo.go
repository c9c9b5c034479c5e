package github

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/bridges/git/gittest"
)

// Permission is a role in a repository. Each includes those before it.
type Permission int

// The roles.
const (
	None Permission = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

// Repo is a repository. It is private until Configure says otherwise.
type Repo struct {
	// SSHURL is only a spelling: nothing listens there.
	Name, URL, SSHURL string
	// Person owns it, and Bot administers it.
	Person, Bot *Account

	server          *Server
	id              int64
	dir             string
	created, pushed time.Time
	formerNames     []string
	parent          *Repo
	settings        Settings
	collaborators   map[*Account]Permission
	tips            map[string]string
	issues          []*issue
	statuses        map[string][]Status
	checks          []*Check
	suites          []*suite
	commits         map[string]commit
	protections     map[string]Protection
	rulesets        []ruleset
	hooks           []*Hook
}

// Settings are what a repository's owner chooses, and how slow or unreliable GitHub is with it.
type Settings struct {
	DefaultBranch                        string
	Private, Archived, HasIssues         bool
	AllowMerge, AllowSquash, AllowRebase bool
	DeleteBranchOnMerge                  bool
	// FreePlan denies protection and rulesets to a private repository.
	FreePlan bool
	// MergeableLag is how many reads of a pull request show a null `mergeable` after its head or base has moved. It starts as 1.
	MergeableLag int
	// CheckLag is how many listings of its commit's check runs lack a new one.
	CheckLag int
	// DropDeliveries loses webhooks. GitHub never sends one again by itself.
	DropDeliveries bool
}

// Repo makes a repository whose main has a README.md, or an empty one, with a new person and a new bot.
func (s *Server) Repo(initialised bool) *Repo {
	person, bot := s.Account("person"), s.Account("bot")
	defer s.lock()()
	return s.createRepo(person, bot, "web", initialised)
}

// Another makes a second repository of the same person and bot.
func (r *Repo) Another(name string) *Repo {
	defer r.server.lock()()
	return r.server.createRepo(r.Person, r.Bot, name, true)
}

// Fork copies the repository for an account, which is the copy's Person. The copy has no Bot.
func (r *Repo) Fork(owner *Account) *Repo {
	defer r.server.lock()()
	fork := r.server.createRepo(owner, nil, r.Name, false)
	fork.parent, fork.settings.Private = r, r.settings.Private
	fork.git("fetch", r.dir, "refs/heads/*:refs/heads/*")
	fork.readTips()
	return fork
}

func (s *Server) createRepo(person, bot *Account, name string, initialised bool) *Repo {
	r := &Repo{
		Person: person, Bot: bot, server: s, id: s.newID(), created: now(), pushed: now(),
		settings:      Settings{DefaultBranch: "main", Private: true, HasIssues: true, AllowMerge: true, AllowSquash: true, AllowRebase: true, MergeableLag: 1},
		collaborators: map[*Account]Permission{person: Admin, bot: Admin},
		tips:          map[string]string{}, commits: map[string]commit{}, statuses: map[string][]Status{}, protections: map[string]Protection{},
	}
	r.dir = filepath.Join(s.dir, fmt.Sprint(r.id, ".git"))
	r.setName(name)
	r.initGit(initialised)
	s.repos = append(s.repos, r)
	return r
}

// Rename changes Name and the URLs. The old name redirects.
func (r *Repo) Rename(name string) {
	defer r.server.lock()()
	r.formerNames = append(r.formerNames, strings.ToLower(r.Name))
	r.setName(name)
}

func (r *Repo) setName(name string) {
	r.Name = name
	r.URL, r.SSHURL = r.page()+".git", "git@127.0.0.1:"+r.fullName()+".git"
}

// Configure changes the settings.
func (r *Repo) Configure(change func(*Settings)) {
	defer r.server.lock()()
	before := r.settings.DefaultBranch
	change(&r.settings)
	if r.settings.DefaultBranch != before {
		r.setDefaultBranch(r.settings.DefaultBranch)
	}
}

// Admit gives an account a role, or takes it away with None.
func (r *Repo) Admit(account *Account, permission Permission) {
	defer r.server.lock()()
	r.collaborators[account] = permission
}

// Work makes a working copy that signs in as Person.
func (r *Repo) Work() *gittest.Dir { return r.WorkAs(r.Person) }

// WorkAs makes a working copy that signs in as an account.
func (r *Repo) WorkAs(account *Account) *gittest.Dir {
	basic := base64.StdEncoding.EncodeToString([]byte(account.Login + ":" + account.Token))
	return gittest.Work(r.server.t, r.URL, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic "+basic)
}

func (s *Server) findRepo(owner, name string) (found *Repo, renamed bool) {
	for _, r := range s.repos {
		switch {
		case !strings.EqualFold(r.Person.Login, owner):
		case strings.EqualFold(r.Name, name):
			return r, false
		case slices.Contains(r.formerNames, strings.ToLower(name)):
			found = r
		}
	}
	return found, found != nil
}

func (r *Repo) permission(account *Account) Permission {
	var permission Permission
	if account != nil {
		permission = r.collaborators[account]
	}
	if r.settings.Private {
		return permission
	}
	return max(permission, Read)
}

func (r *Repo) association(account *Account) string {
	switch {
	case account == r.Person:
		return "OWNER"
	case r.collaborators[account] > None:
		return "COLLABORATOR"
	}
	return "NONE"
}

func (r *Repo) fullName() string { return r.Person.Login + "/" + r.Name }

// page is an address on the site, and address one in the API.
func (r *Repo) page(parts ...any) string {
	return r.server.URL + "/" + r.fullName() + fmt.Sprint(parts...)
}

func (r *Repo) address(parts ...any) string {
	return r.server.API + "/repos/" + r.fullName() + fmt.Sprint(parts...)
}
