package intake

import (
	"context"
	"math"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/intake/intakedb"
)

// dailyCap is the most tasks that one intake makes in a day.
const dailyCap = 100

// pace allows a burst, and then one for each step. Its whole state is one stored time, so it holds across servers and restarts.
type pace struct {
	burst int
	step  time.Duration
}

var (
	// requests is of one intake.
	requests = pace{burst: 120, step: time.Second}
	// changes is of one task. Alerts often carry a value that differs each time.
	changes = pace{burst: 5, step: 30 * time.Minute}
)

// latest is the furthest that the stored time may lie ahead for one more to pass.
func (p pace) latest(now time.Time) time.Time { return now.Add(time.Duration(p.burst-1) * p.step) }

// spend returns the stored time after one more has passed.
func (p pace) spend(stored, now time.Time) time.Time {
	if stored.Before(now) {
		stored = now
	}
	return stored.Add(p.step)
}

// countRequest runs without the board's lock, so a sender that is over its limit holds up nobody.
func countRequest(ctx context.Context, tx *call.Tx, id string) error {
	passed, err := intakedb.New(tx).IntakePace(ctx, intakedb.IntakePaceParams{
		ID: id, Now: tx.Now(), Step: requests.step.Seconds(), Latest: requests.latest(tx.Now()),
	})
	if err != nil || passed > 0 {
		return err
	}
	return retryIn(requests.step, words.Refuse(api.CodeRateLimited, "intake.too_fast", "burst", requests.burst))
}

// ofToday starts the intake's counts again if they are of an earlier day.
func ofToday(tx *call.Tx, row intakedb.Intake) intakedb.Intake {
	if row.Day != tx.Today() {
		row.Day, row.Made, row.ToldCapped, row.ToldTruncated = tx.Today(), 0, false, false
	}
	return row
}

func capped(tx *call.Tx, refused int) error {
	zone := tx.Pipeline.Settings.Timezone
	year, month, day := tx.Now().In(zone).Date()
	midnight := time.Date(year, month, day+1, 0, 0, 0, 0, zone)
	return retryIn(midnight.Sub(tx.Now()), words.Refuse(api.CodeRateLimited, "intake.capped", "cap", dailyCap, "refused", refused))
}

func retryIn(wait time.Duration, refusal *api.Error) error {
	refusal.RetryAfter = max(1, int(math.Ceil(wait.Seconds())))
	return refusal
}
