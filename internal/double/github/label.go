package github

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const labelColour = "ededed"

// Label has an account give a label to an issue or a pull request.
func (r *Repo) Label(account *Account, number int64, label string) {
	r.server.t.Helper()
	r.act(account, http.MethodPost, fmt.Sprint("/issues/", number, "/labels"), object{"labels": []string{label}})
}

// Unlabel has an account take a label away.
func (r *Repo) Unlabel(account *Account, number int64, label string) {
	r.server.t.Helper()
	r.act(account, http.MethodDelete, fmt.Sprint("/issues/", number, "/labels/", url.PathEscape(label)), nil)
}

func addLabels(c *call) reply {
	return c.withIssue(func(i *issue) reply {
		for _, label := range c.labels() {
			i.addLabel(c.account, label)
		}
		return ok(each(i.labels, c.repo.renderLabel))
	})
}

func removeLabel(c *call) reply {
	return c.withIssue(func(i *issue) reply {
		if i.labelIndex(c.params["name"]) < 0 {
			return refuse(http.StatusNotFound, "Label does not exist")
		}
		i.removeLabel(c.account, c.params["name"])
		return ok(each(i.labels, c.repo.renderLabel))
	})
}

func listEvents(c *call) reply {
	return c.withIssue(func(i *issue) reply { return ok(page(c, i.events, func(event object) object { return event })) })
}

// labels reads a list of names or of objects, which is the body or its field.
func (c *call) labels() []string {
	list := c.body
	if !list.IsArray() {
		list = list.Get("labels")
	}
	return each(list.Array(), func(label gjson.Result) string { return cmp.Or(label.Str, label.Get("name").Str) })
}

// setLabels drops the labels in silence when the account cannot push.
func (i *issue) setLabels(c *call) {
	if !c.body.Get("labels").Exists() || !c.may(Write) {
		return
	}
	wanted := c.labels()
	for _, label := range filter(i.labels, func(label string) bool { return !slices.Contains(wanted, label) }) {
		i.removeLabel(c.account, label)
	}
	for _, label := range wanted {
		i.addLabel(c.account, label)
	}
}

// labelIndex ignores case, as GitHub does.
func (i *issue) labelIndex(label string) int {
	return slices.IndexFunc(i.labels, func(has string) bool { return strings.EqualFold(has, label) })
}

func (i *issue) addLabel(by *Account, label string) {
	if i.labelIndex(label) < 0 {
		i.labels = append(i.labels, label)
		i.noteLabel(by, "labeled", label)
	}
}

func (i *issue) removeLabel(by *Account, label string) {
	at := i.labelIndex(label)
	label = i.labels[at]
	i.labels = slices.Delete(i.labels, at, at+1)
	i.noteLabel(by, "unlabeled", label)
}

func (i *issue) noteLabel(by *Account, event, label string) {
	i.record(by, event, object{"label": object{"name": label, "color": labelColour}})
	i.announce(by, event, object{"label": i.repo.renderLabel(label)})
}

func (i *issue) record(by *Account, event string, more object) {
	id := i.repo.server.newID()
	i.events = append(i.events, identified("IssueEvent", id).with(more).with(object{
		"event": event, "actor": by.render(), "created_at": now(), "url": i.repo.address("/issues/events/", id),
		"commit_id": nil, "commit_url": nil, "performed_via_github_app": nil,
	}))
}

func (r *Repo) renderLabel(name string) object {
	return identified("Label", int64(crc32.ChecksumIEEE([]byte(strings.ToLower(name))))).with(object{
		"name": name, "color": labelColour, "description": "", "default": false, "url": r.address("/labels/", url.PathEscape(name)),
		"archived_at": nil, "archived_by": nil,
	})
}
