package task

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

const (
	// appendGrace is how long after its end a run's last entries and usage may arrive.
	// An expired run gets none, since a holder that lost its lease changes nothing.
	appendGrace        = 10 * time.Minute
	maxTranscriptBytes = 8 << 20
	// entryOverhead makes a flood of tiny entries reach the limit too.
	entryOverhead = 128
	maxEntryText  = 32_000
	maxActivity   = 120
)

func appendTranscript(ctx context.Context, c *call.Call, in api.RunAppendInput) (api.Run, error) {
	return call.Commit(ctx, c, call.Unlocked, func(tx *call.Tx) (api.Run, error) {
		db := taskdb.New(tx)
		run, err := db.RunLock(ctx, in.Run)
		switch err = visible(tx, in.Run, run, err); {
		case err != nil:
			return api.Run{}, err
		case run.EndedAt != nil && (run.EndReason == api.EndExpired || run.Member != tx.Actor.Name || tx.Now().Sub(*run.EndedAt) > appendGrace):
			return api.Run{}, call.LeaseLost(run.ID, string(run.EndReason), run.Reason)
		case run.Member != tx.Actor.Name:
			return api.Run{}, api.Errorf(api.CodeForbidden, "run %s belongs to %s", run.ID, run.Member)
		case in.Index > run.Entries:
			return api.Run{}, api.Errorf(api.CodeConflict, "the transcript has %d entries, so index %d leaves a gap; send from %[1]d", run.Entries, in.Index)
		}
		if err := addEntries(ctx, tx, &run, in.Entries[min(len(in.Entries), run.Entries-in.Index):]); err != nil {
			return api.Run{}, err
		}
		if in.Usage != nil {
			addUsage(tx, &run, *in.Usage)
		}
		run, err = db.RunRecord(ctx, taskdb.RunRecordParams{
			ID: run.ID, Entries: run.Entries, TranscriptBytes: run.TranscriptBytes, Activity: run.Activity,
			InputTokens: run.InputTokens, OutputTokens: run.OutputTokens, CostUSD: run.CostUSD,
		})
		shown := ShowRun(run)
		tx.ExecAtCommit(call.Renew, run.Member, []string{run.ID})
		tx.AfterCommit(func() {
			c.Pipeline.Feed.Announce(ctx, api.Activity{
				Run: run.ID, Project: run.Project, Task: run.Task, Member: run.Member, Next: run.Entries, Activity: run.Activity, Usage: shown.Usage,
			})
		})
		return shown, err
	})
}

// addEntries counts every entry, and stores them until the transcript is full.
func addEntries(ctx context.Context, tx *call.Tx, run *Run, entries []api.Entry) error {
	var kept []api.Entry
	for _, entry := range entries {
		entry.Index, entry.At = run.Entries, entry.At.UTC()
		if year := entry.At.Year(); year < 1970 || year > 9998 { // absent, or past what JSON can carry
			entry.At = tx.Now()
		}
		run.Entries++
		if line := lastLine(entry.Text); line != "" && entry.Kind != api.EntryPrompt {
			run.Activity = call.Clip(line, maxActivity)
		}
		if run.TranscriptBytes >= maxTranscriptBytes {
			continue
		}
		entry.Text, entry.Input, entry.Output = call.Clip(entry.Text, maxEntryText), call.Clip(entry.Input, maxEntryText), call.Clip(entry.Output, maxEntryText)
		if run.TranscriptBytes += int64(len(entry.Text) + len(entry.Input) + len(entry.Output) + entryOverhead); run.TranscriptBytes >= maxTranscriptBytes {
			entry = api.Entry{Index: entry.Index, At: entry.At, Kind: api.EntryNote, Text: "The transcript has reached 8 MiB, and the rest is not kept."}
		}
		kept = append(kept, entry)
	}
	if len(kept) == 0 {
		return nil
	}
	encoded, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return taskdb.New(tx).TranscriptAdd(ctx, run.ID, encoded)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// addUsage only ever raises the totals, so a repeated or late report changes nothing.
func addUsage(tx *call.Tx, run *Run, usage api.Usage) {
	run.InputTokens, run.OutputTokens = max(run.InputTokens, usage.InputTokens), max(run.OutputTokens, usage.OutputTokens)
	before := *cmp.Or(run.CostUSD, new(0.0))
	if usage.CostUSD == nil || *usage.CostUSD < before {
		return
	}
	run.CostUSD = usage.CostUSD
	tx.ExecAtCommit(`insert into spending (day, member, project, runs, cost_usd) values ($1, $2, $3, 0, $4)
		on conflict (day, member, project) do update set cost_usd = spending.cost_usd + excluded.cost_usd`,
		tx.Today(), run.Member, run.Project, *usage.CostUSD-before)
}

func readTranscript(ctx context.Context, tx *call.Tx, in api.RunTranscriptInput) (page api.List[api.Entry], err error) {
	if _, err := FindRun(ctx, tx, in.Run); err != nil {
		return page, err
	}
	after, err := call.After[int32](ctx, tx, in.Page)
	if err != nil {
		return page, err
	} else if after != nil {
		in.From = int(*after + 1)
	}
	entries, err := taskdb.New(tx).TranscriptList(ctx, in.Run, in.From, in.Size()+1)
	if err != nil {
		return page, err
	}
	return call.List(ctx, tx, in.Page, entries, func(i int) int { return entries[i].Index })
}
