package format

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// trelloBoard is what Trello's JSON keeps apart from the cards, by the id of a list, a member or a card.
type trelloBoard struct {
	lists, members map[string]gjson.Result
	checklists     map[string][]gjson.Result
	comments       map[string][]Comment
}

func (f *File) readTrello(export gjson.Result) error {
	f.Format = Trello
	board := trelloBoard{byID(export.Get("lists")), byID(export.Get("members")), map[string][]gjson.Result{}, map[string][]Comment{}}
	for _, checklist := range export.Get("checklists").ForEach {
		card := checklist.Get("idCard").String()
		board.checklists[card] = append(board.checklists[card], checklist)
	}
	for _, action := range export.Get("actions").ForEach {
		if action.Get("type").String() == "commentCard" {
			card, author := action.Get("data.card.id").String(), action.Get("memberCreator")
			board.comments[card] = append(board.comments[card], Comment{
				Author: cmp.Or(author.Get("fullName").String(), author.Get("username").String()),
				Text:   action.Get("data.text").String(), At: action.Get("date").Time(),
			})
		}
	}
	row := 0
	for _, card := range export.Get("cards").ForEach {
		row++
		r := board.record(card)
		// An export holds only the board's latest actions, and comments are among them.
		if r.Row = row; int(card.Get("badges.comments").Int()) > len(r.Comments) {
			f.Warn(row, words.New("import.comments_partial"))
		}
		f.ignoreFilled(card, "due", "start", "customFieldItems", "locationName")
		if err := f.add(r); err != nil {
			return err
		}
	}
	return nil
}

func byID(array gjson.Result) map[string]gjson.Result {
	all := map[string]gjson.Result{}
	for _, item := range array.ForEach {
		all[item.Get("id").String()] = item
	}
	return all
}

func (b trelloBoard) record(card gjson.Result) Record {
	id, list := card.Get("id").String(), b.lists[card.Get("idList").String()]
	r := Record{
		Ref: id, uniqueID: true, Title: card.Get("name").String(), Description: card.Get("desc").String(), Priority: api.DefaultPriority,
		Status: api.Status(list.Get("name").String()), Comments: b.comments[id],
		signs: signs{completed: card.Get("dueComplete").Bool(), archived: card.Get("closed").Bool() || list.Get("closed").Bool()},
	}
	slices.SortStableFunc(r.Comments, func(a, b Comment) int { return a.At.Compare(b.At) })
	// An id begins with the second at which its card was made.
	if second, err := strconv.ParseUint(id[:min(len(id), 8)], 16, 31); err == nil && len(id) == 24 {
		r.CreatedAt = time.Unix(int64(second), 0).UTC()
	}
	for _, label := range card.Get("labels").ForEach {
		r.Labels = append(r.Labels, cmp.Or(label.Get("name").String(), label.Get("color").String()))
	}
	var members []string
	for _, member := range card.Get("idMembers").ForEach {
		members = append(members, Short(cmp.Or(b.members[member.String()].Get("username").String(), member.String())))
	}
	r.Assignee = strings.Join(members, ", ")
	var sections strings.Builder
	for _, checklist := range b.checklists[id] {
		sections.WriteString(section(checklist.Get("name").String(), checkItems(checklist)))
	}
	var links strings.Builder
	for _, file := range card.Get("attachments").ForEach {
		links.WriteString("- " + file.Get("name").String() + ": " + file.Get("url").String() + "\n")
	}
	r.Description = strings.TrimSpace(r.Description + sections.String() + section("Attachments", links.String()))
	// Cards that share an id must not each get a copy of these.
	delete(b.checklists, id)
	delete(b.comments, id)
	return r
}

func checkItems(checklist gjson.Result) string {
	items := checklist.Get("checkItems").Array()
	slices.SortStableFunc(items, func(a, b gjson.Result) int { return cmp.Compare(a.Get("pos").Float(), b.Get("pos").Float()) })
	var text strings.Builder
	for _, item := range items {
		box := "- [ ] "
		if item.Get("state").String() == "complete" {
			box = "- [x] "
		}
		text.WriteString(box + item.Get("name").String() + "\n")
	}
	return text.String()
}

// labelColour matches the colour that Trello's table puts after a label's name.
var labelColour = regexp.MustCompile(`\s*\(((?:green|yellow|orange|red|purple|blue|sky|lime|pink|black|null)(?:_dark|_light)?)\)$`)

func dropColours(labels []string) {
	for i, label := range labels {
		if m := labelColour.FindStringSubmatch(label); m != nil {
			labels[i] = cmp.Or(strings.TrimSuffix(label, m[0]), m[1])
		}
	}
}
