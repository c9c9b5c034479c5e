package mirror

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
)

// diffTime is how long a review waits for its files. Everything else that is to be posted waits with it.
const diffTime = 20 * time.Second

// reviewSize is how many characters of a summary a review shows, and how many items of each list.
type reviewSize struct{ summary, items int }

// reviewSizes are tried in turn until the review is one message, so that the buttons stand under all that they judge.
var reviewSizes = []reviewSize{{1500, 8}, {700, 5}, {250, 3}}

func (s *session) reviewCard(ctx context.Context, task api.TaskDetail) card {
	files, known := s.changedFiles(ctx, task)
	// A private chat adds a line.
	limits := richtext.Limits{Units: s.Limits.Message.Units - 200, Marks: s.Limits.Message.Marks - 1}
	text := s.reviewText(task, files, known, reviewSizes[0])
	for _, size := range reviewSizes[1:] {
		if shorter := s.reviewText(task, files, known, size); !limits.Fits(text) && limits.Fits(shorter) {
			text = shorter
		}
	}
	return card{
		project: task.Project, text: text,
		buttons: []Button{{Label: s.say(words.New("room.approve")), Data: string(api.Approve)}, {Label: s.say(words.New("room.reject")), Data: string(api.Reject)}},
		about:   []api.BridgeMessage{{Project: task.Project, Task: task.Key, Subject: reviewSubject(task.Task)}},
	}
}

func reviewSubject(task api.Task) string { return subjectReview + task.Key + " " + task.Revision }

func hasCommits(task api.TaskDetail) bool { return task.MR != nil && task.MR.State == api.MROpen }

// changedFiles returns the largest changes first, and what a tool wrote last. A repository that is away does not hold the review back.
func (s *session) changedFiles(ctx context.Context, task api.TaskDetail) (files []api.DiffFile, known bool) {
	if !hasCommits(task) {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, diffTime)
	defer cancel()
	// The socket would repeat the call for as long as the repository is away.
	diff, err := api.MRDiff.Call(ctx, s.Tracker, api.MRDiffInput{Task: task.Key})
	if err != nil {
		s.Logger.Warn("a review goes without its files", "task", task.Key, "error", err)
	}
	weight := func(file api.DiffFile) int {
		if file.Generated {
			return -1
		}
		return file.Added + file.Deleted
	}
	files = diff.Changed()
	slices.SortStableFunc(files, func(a, b api.DiffFile) int { return weight(b) - weight(a) })
	return files, err == nil && diff.Revision == task.Revision
}

var partsList = regexp.MustCompile(`^(- [A-Z][A-Z0-9]*-\d+: |$)`)

func (s *session) reviewText(task api.TaskDetail, files []api.DiffFile, known bool, size reviewSize) richtext.Text {
	title, summary := words.New("room.review"), task.Result
	if task.Gated {
		title = words.New("room.review_plan")
	} else if description, _ := task.Texts(); task.Feature {
		// The tracker's own submission only lists the parts, so the request says what they are for.
		if title = words.New("summary.feature"); partsList.MatchString(summary) {
			summary = clip(description, size.summary/2) + "\n\n" + summary
		}
	}
	lines := []richtext.Text{s.taskLine(s.say(title), task.Task), richtext.FromMarkdown(clip(summary, size.summary))}
	if last := len(task.Rounds) - 1; last >= 0 && task.Rounds[last].Revision == task.Revision {
		lines = append(lines, richtext.Bold(s.say(words.New("room.last_round"))), richtext.FromMarkdown(clip(task.Rounds[last].Note, size.summary/2)))
	}
	for _, child := range task.Children {
		if child.Draft {
			lines = append(lines, richtext.Plain("• "+child.Key+" "+child.Title))
		}
	}
	blocks := []richtext.Text{richtext.Join("\n", lines...)}
	var facts []richtext.Text
	if hasCommits(task) {
		blocks = append(blocks, s.fileLines(files, known, size.items))
		facts = append(facts, s.checkLine(task, size.items))
	}
	facts = append(facts, s.criteriaLine(task.Criteria), s.costLine(task))
	if hasCommits(task) {
		facts = append(facts, richtext.Link(s.say(words.New("room.merge_into", "head", shortCommit(task.MR.Head), "branch", task.MR.BaseBranch)), task.MR.URL))
	}
	facts = append(facts, richtext.Link(s.say(words.New("summary.open")), strings.TrimSuffix(s.board.PublicURL, "/")+"/tasks/"+task.Key+"/review"),
		richtext.Styled(s.say(words.New("room.reply_to_comment")), richtext.Format{Italic: true}))
	return richtext.Join("\n\n", append(blocks, richtext.Join("\n", facts...))...)
}

func (s *session) fileLines(files []api.DiffFile, known bool, limit int) richtext.Text {
	if !known {
		return richtext.Plain(s.say(words.New("summary.files_unknown")))
	}
	var added, deleted int
	for _, file := range files {
		added, deleted = added+file.Added, deleted+file.Deleted
	}
	lines := firstOf(s, files, limit, func(file api.DiffFile) richtext.Text {
		path, change := []rune(stranger.Line(file.Path)), words.New("summary.lines", "added", file.Added, "deleted", file.Deleted)
		if over := len(path) - 70; over > 0 {
			path = append([]rune("…"), path[over+1:]...) // the end holds the name
		}
		switch {
		case file.Status == api.FileDeleted:
			change = words.New("summary.deleted")
		case file.Binary:
			change = words.New("summary.binary")
		case file.Status == api.FileRenamed && file.Added+file.Deleted == 0:
			change = words.New("summary.renamed")
		}
		return richtext.Join(" ", richtext.Styled(string(path), richtext.Format{Code: true}), richtext.Plain(s.say(change)))
	})
	heading := words.New("summary.files", "count", len(files), "lines", words.New("summary.lines", "added", added, "deleted", deleted))
	return richtext.Join("\n", richtext.Bold(s.say(heading)), richtext.Join("\n", lines...))
}

var checkSigns = map[api.CheckState]string{api.CheckPass: "✅", api.CheckFail: "❌", api.CheckInconclusive: "⚠️"}

// checkLine names the checks of the very commit under review, those that have not passed first.
func (s *session) checkLine(task api.TaskDetail, limit int) richtext.Text {
	var failed, passed []string
	// Passing jobs are not listed, but the tracker calls a person only once CI is green.
	if task.EffectivePolicy.CI && awaitsPerson(task) {
		passed = append(passed, checkSigns[api.CheckPass]+" CI")
	}
	for _, check := range task.Checks {
		switch name := checkSigns[check.State] + " " + clip(stranger.Line(cmp.Or(check.Job, check.Name)), 40); {
		case check.Head != task.MR.Head:
		case check.State == api.CheckPass:
			passed = append(passed, name)
		default:
			failed = append(failed, name)
		}
	}
	if len(failed)+len(passed) == 0 {
		return richtext.Plain(s.say(words.New("summary.no_checks")))
	}
	checks := richtext.Join(", ", firstOf(s, append(failed, passed...), limit, richtext.Plain)...)
	return richtext.Plain(s.say(words.New("summary.checks", "checks", checks.String())))
}

func (s *session) criteriaLine(criteria []api.Criterion) richtext.Text {
	if len(criteria) == 0 {
		return nil
	}
	verified := slices.DeleteFunc(slices.Clone(criteria), func(c api.Criterion) bool { return c.Verified == "" })
	return richtext.Plain(s.say(words.New("summary.criteria", "verified", len(verified), "total", len(criteria))))
}

// costLine rounds less than a cent up, since it is not nothing.
func (s *session) costLine(task api.TaskDetail) richtext.Text {
	switch {
	case task.CostUSD > 0:
		amount := message.NewPrinter(language.Make(s.settings().Language)).Sprintf("%.2f", max(task.CostUSD, 0.01))
		return richtext.Plain(s.say(words.New("summary.cost", "amount", words.New("report.dollars", "amount", amount))))
	case task.Feature && !task.Gated:
		return richtext.Plain(s.say(words.New("summary.no_cost")))
	}
	return nil
}

// firstOf shows up to limit items, and counts the rest.
func firstOf[T any](s *session, items []T, limit int, show func(T) richtext.Text) (lines []richtext.Text) {
	for _, item := range items[:min(len(items), limit)] {
		lines = append(lines, show(item))
	}
	if rest := len(items) - limit; rest > 0 {
		lines = append(lines, richtext.Plain(s.say(words.New("room.and_more", "count", rest))))
	}
	return lines
}

func shortCommit(commit string) string { return commit[:min(8, len(commit))] }
