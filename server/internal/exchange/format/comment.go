package format

import (
	"regexp"
	"strings"

	"uix.su/teamboard/internal/words"
)

// jiraComment matches the start of a comment in Jira's tables: its time, its author, and then its text.
var jiraComment = regexp.MustCompile(`^([^;\n]{6,40});([^;\n]{0,200});`)

func readComment(r *Record, cell string) error {
	comment := Comment{Text: cell}
	if m := jiraComment.FindStringSubmatch(cell); m != nil {
		signed := Comment{Author: m[2], Text: cell[len(m[0]):]}
		if at, ok := readDate(m[1]); ok {
			comment, comment.At = signed, at
		} else if dateLike.MatchString(m[1]) && timeOfDay.MatchString(m[1]) {
			comment, comment.WrittenAt = signed, m[1]
		}
	}
	r.Comments = append(r.Comments, comment)
	return nil
}

var commentsAbsent = doubt{words.New("import.comments_absent")}

// readCommentCount serves Trello's table, which has the number of a card's comments and not their words.
func readCommentCount(_ *Record, cell string) error {
	if strings.Trim(cell, "0.,") != "" {
		return commentsAbsent
	}
	return nil
}

// accounts names the authors of comments, for whom Jira Cloud gives only an account's id.
// Its other columns come in pairs, such as Reporter and Reporter Id, which tell whose an account is.
type accounts struct {
	// pairs are the places of a name and its id in a row.
	pairs [][2]int
	names map[string]string
}

func newAccounts(header []string) accounts {
	a := accounts{names: map[string]string{}}
	unpaired := map[string][]int{}
	for i, cell := range header {
		switch role, isID := strings.CutSuffix(fold(cell), "id"); {
		case role != "assignee" && role != "reporter" && role != "creator" && role != "watchers":
		case !isID:
			unpaired[role] = append(unpaired[role], i)
		case len(unpaired[role]) > 0:
			a.pairs, unpaired[role] = append(a.pairs, [2]int{unpaired[role][0], i}), unpaired[role][1:]
		}
	}
	return a
}

func (a accounts) learn(cells []string) {
	for _, pair := range a.pairs {
		if pair[1] < len(cells) && cells[pair[0]] != "" && cells[pair[1]] != "" && len(a.names) < MaxRecords {
			a.names[cells[pair[1]]] = Short(cells[pair[0]])
		}
	}
}

func (a accounts) sign(records []Record) {
	for _, r := range records {
		for i, comment := range r.Comments {
			if name, known := a.names[comment.Author]; known {
				r.Comments[i].Author = name
			}
		}
	}
}
