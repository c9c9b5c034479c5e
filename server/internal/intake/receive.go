package intake

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net/http"
	"strconv"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/intake/intakedb"
	"uix.su/teamboard/server/internal/outside"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// Receive serves one request of a sender. It reads the body only once the secret and the rate have passed.
//
// Alertmanager tries again at once only after a 5xx. After any other refusal it sends the whole group again
// at its next group_interval, so a 429 loses nothing, and what has been taken already is then a repeat.
func (r Receiver) Receive(request *http.Request, secret string, read func() ([]byte, error)) (any, error) {
	ctx, id := request.Context(), request.PathValue("id")
	format, err := r.admit(ctx, id, secret)
	if err != nil {
		return nil, err
	}
	body, err := read()
	if api.CodeOf(err) == api.CodeTooLarge {
		return nil, words.Refuse(api.CodeTooLarge, "intake.too_large", "limit", api.MaxRequestBytes>>10)
	} else if err != nil {
		return nil, err
	}
	sent, err := parse(format, body)
	if err != nil {
		return nil, err
	}
	var d *delivery
	// The board's lock puts equal reports that arrive at one moment in order, on whichever servers.
	err = r.pipeline.System(ctx, func(tx *call.Tx) error {
		row, err := find(ctx, tx, id)
		if err := cmp.Or(err, authority.MayWriteTo(tx.Roster, row.Project)); err != nil {
			return err
		}
		d = &delivery{batch: sent, set: task.Open(tx), intake: ofToday(tx, row), outcomes: make([]api.IntakeOutcome, len(sent.reports))}
		return tx.As(outside.Actor(row.Label), func() error { return d.store(ctx) })
	})
	if err != nil {
		return nil, err
	}
	return api.IntakeReceipt{Items: d.outcomes, Ignored: sent.ignored}, d.refusal
}

func (r Receiver) admit(ctx context.Context, id, secret string) (format string, err error) {
	if call.CheckText("", id) != nil {
		return "", errNotFound
	}
	err = r.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error {
		row, err := find(ctx, tx, id)
		if err != nil {
			return err
		}
		if subtle.ConstantTimeCompare(row.SecretHash, call.HashToken(secret)) != 1 {
			return words.Refuse(api.CodeUnauthenticated, "intake.wrong_secret")
		}
		format = row.Format
		return cmp.Or(authority.MayWriteTo(tx.Roster, row.Project), countRequest(ctx, tx, id))
	})
	return format, err
}

// delivery is one attempt at storing a request.
type delivery struct {
	batch
	set      *task.Set
	intake   intakedb.Intake
	outcomes []api.IntakeOutcome
	// refusal is the sender's answer if the cap left something out. The rest is committed all the same.
	refusal error
}

func (d *delivery) store(ctx context.Context) error {
	open, err := d.openTasks(ctx)
	if err != nil {
		return err
	}
	tx := d.set.Tx
	var rows []*reported
	var fresh []int
	for i, r := range d.reports {
		switch earlier := open[r.key]; {
		case earlier != nil:
			earlier.Reports, earlier.ReportedAt = earlier.Reports+1, tx.Now()
			outcome, err := earlier.repeat(ctx, d.set, r, d.intake.Status)
			if err != nil {
				return err
			}
			d.outcomes[i], rows = api.IntakeOutcome{Task: earlier.Task, Outcome: outcome, Cut: r.Cut()}, append(rows, earlier)
		case r.Resolved:
			d.outcomes[i].Outcome = "ignored"
		default:
			fresh = append(fresh, i)
		}
	}
	made, err := d.create(ctx, d.withinCap(fresh))
	if err != nil {
		return err
	}
	if d.truncated > 0 && !d.intake.ToldTruncated {
		d.intake.ToldTruncated = true
		tx.Notice(d.intake.Project, "", words.New("notice.intake_truncated", "label", d.intake.Label, "missing", d.truncated))
	}
	if err := save(ctx, d.set, append(rows, made...)); err != nil {
		return err
	}
	return intakedb.New(tx.Later()).IntakeCount(ctx, intakedb.IntakeCountParams{
		ID: d.intake.ID, ReceivedAt: new(tx.Now()), Day: d.intake.Day, Made: d.intake.Made, ToldCapped: d.intake.ToldCapped, ToldTruncated: d.intake.ToldTruncated,
	})
}

// openTasks loads the open tasks that the reports repeat, by key.
func (d *delivery) openTasks(ctx context.Context) (map[string]*reported, error) {
	var keys []string
	for _, r := range d.reports {
		if r.key != "" {
			keys = append(keys, r.key)
		}
	}
	rows, err := intakedb.New(d.set.Tx).ReportedListOpen(ctx, d.intake.ID, keys)
	if err != nil {
		return nil, err
	}
	open, tasks := map[string]*reported{}, []string{}
	for _, row := range rows {
		open[row.KeyHash], tasks = new(reported(row)), append(tasks, row.Task)
	}
	_, err = d.set.LoadWhole(ctx, tasks)
	return open, err
}

func (d *delivery) withinCap(fresh []int) []int {
	room := max(0, dailyCap-d.intake.Made)
	if len(fresh) <= room {
		return fresh
	}
	if d.refusal = capped(d.set.Tx, len(fresh)-room); !d.intake.ToldCapped {
		d.intake.ToldCapped = true
		d.set.Tx.Notice(d.intake.Project, "", words.New("notice.intake_capped", "label", d.intake.Label, "cap", dailyCap))
	}
	return fresh[:room]
}

// create makes tasks of the reports at these places.
func (d *delivery) create(ctx context.Context, places []int) (rows []*reported, err error) {
	if len(places) == 0 {
		return nil, nil
	}
	label, now := d.intake.Label, d.set.Tx.Now()
	graph := task.Graph{Project: d.intake.Project, Status: d.intake.Status}
	for _, i := range places {
		title, description := d.reports[i].texts(label)
		graph.Tasks = append(graph.Tasks, task.New{PlannedTask: api.PlannedTask{Ref: strconv.Itoa(i), Title: title,
			TaskFields: api.TaskFields{Description: api.Set(description), Labels: api.Set([]string{label})}}})
	}
	tasks, err := d.set.Create(ctx, graph)
	for n, t := range tasks {
		r := d.reports[places[n]]
		d.outcomes[places[n]] = api.IntakeOutcome{Task: t.Key, Outcome: "created", Cut: r.Cut()}
		rows = append(rows, &reported{
			Task: t.Key, Intake: &d.intake.ID, Source: label, KeyHash: r.key, ShownHash: r.hash(), WrittenHash: hash(t.Title, t.Description),
			Reports: 1, ReportedAt: now, PacedUntil: now,
		})
	}
	d.intake.Made += len(tasks)
	return rows, err
}

func save(ctx context.Context, set *task.Set, rows []*reported) error {
	err := review.Save(ctx, set)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = intakedb.New(set.Tx.Later()).ReportedPut(ctx, intakedb.ReportedPutParams(*rows[i]))
	}
	return err
}
