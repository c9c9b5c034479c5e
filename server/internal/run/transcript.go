package run

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run/rundb"
	"uix.su/teamboard/server/internal/store"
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

func appendTranscript(ctx context.Context, tx *call.Tx, in api.RunAppendInput) (api.Run, error) {
	run, err := lock(ctx, tx, in.Run)
	switch {
	case err != nil:
		return api.Run{}, err
	case run.EndedAt != nil && (run.EndReason == api.EndExpired || run.Member != tx.Actor.Name || tx.Now().Sub(*run.EndedAt) > appendGrace):
		return api.Run{}, run.leaseLost()
	case run.Member != tx.Actor.Name:
		return api.Run{}, words.Refuse(api.CodeForbidden, "run.foreign", "run", run.ID, "member", run.Member)
	case in.Index > run.entries:
		return api.Run{}, words.Refuse(api.CodeConflict, "run.transcript_gap", "entries", run.entries, "index", in.Index)
	}
	if err := addEntries(ctx, tx, &run, in.Entries[min(len(in.Entries), run.entries-in.Index):]); err != nil {
		return api.Run{}, err
	}
	if in.Usage != nil {
		if err := addUsage(ctx, tx, &run, *in.Usage); err != nil {
			return api.Run{}, err
		}
	}
	if in.Agent != nil {
		if err := setAgent(ctx, tx, &run, *in.Agent); err != nil {
			return api.Run{}, err
		}
	}
	run.renew(tx.Now())
	tx.AfterCommit(func() {
		tx.Pipeline.Feed.Announce(api.Activity{
			Run: run.ID, Project: run.Project, Task: run.Task, Member: run.Member, Next: run.entries, Activity: run.Activity, Usage: run.Usage,
			Agent: run.Agent,
		})
	})
	return run.Run, rundb.New(tx.Later()).RunRecord(ctx, rundb.RunRecordParams{
		ID: run.ID, Entries: run.entries, TranscriptBytes: run.transcriptBytes, Activity: run.Activity, LeaseExpiresAt: run.LeaseExpiresAt,
		InputTokens: run.Usage.InputTokens, OutputTokens: run.Usage.OutputTokens, CostUsd: run.Usage.CostUSD,
	})
}

// addEntries counts every entry, and stores them until the transcript is full or has been erased.
func addEntries(ctx context.Context, tx *call.Tx, run *Run, entries []api.Entry) error {
	if run.transcriptErased {
		run.entries += len(entries)
		return nil
	}
	var kept []api.Entry
	for _, entry := range entries {
		entry.Index, entry.At = run.entries, entry.At.UTC()
		if year := entry.At.Year(); year < 1970 || year > 9998 { // absent, or past what JSON can carry
			entry.At = tx.Now()
		}
		run.entries++
		if line := lastLine(entry.Text); line != "" && entry.Kind != api.EntryPrompt {
			run.Activity = call.Clip(line, maxActivity)
		}
		if run.transcriptBytes >= maxTranscriptBytes {
			continue
		}
		entry.Text, entry.Input, entry.Output = call.Clip(entry.Text, maxEntryText), call.Clip(entry.Input, maxEntryText), call.Clip(entry.Output, maxEntryText)
		if run.transcriptBytes += int64(len(entry.Text) + len(entry.Input) + len(entry.Output) + entryOverhead); run.transcriptBytes >= maxTranscriptBytes {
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
	return rundb.New(tx.Later()).TranscriptAdd(ctx, run.ID, encoded)
}

func setAgent(ctx context.Context, tx *call.Tx, run *Run, agent api.RunAgent) error {
	encoded, err := json.Marshal(agent)
	if err != nil {
		return err
	}
	run.Agent = &agent
	return rundb.New(tx.Later()).RunSetAgent(ctx, encoded, run.ID)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// addUsage only ever raises the totals, so a repeated or late report changes nothing.
func addUsage(ctx context.Context, tx *call.Tx, run *Run, usage api.Usage) error {
	total := &run.Usage
	total.InputTokens, total.OutputTokens = max(total.InputTokens, usage.InputTokens), max(total.OutputTokens, usage.OutputTokens)
	before := *cmp.Or(total.CostUSD, new(0.0))
	if usage.CostUSD == nil || *usage.CostUSD < before {
		return nil
	}
	total.CostUSD = usage.CostUSD
	return budget.CountCost(ctx, tx, run.Project, before, *usage.CostUSD)
}

func readTranscript(ctx context.Context, tx *call.Tx, in api.RunTranscriptInput) (page api.List[api.Entry], err error) {
	if _, err := Find(ctx, tx, in.Run); err != nil {
		return page, err
	}
	after, err := call.After[int32](tx, in.Page)
	if err != nil {
		return page, err
	} else if after != nil {
		in.From = int(*after + 1)
	}
	rows, err := tx.Query(ctx, "select entry from transcripts where run = $1 and position >= $2 order by position limit $3", in.Run, in.From, in.Size()+1)
	if err != nil {
		return page, err
	}
	entries, cut, err := store.CollectPage(rows, store.PageBytes, func(row pgx.Row) (entry api.Entry, err error) {
		err = row.Scan(&entry)
		return entry, err
	})
	if err != nil {
		return page, err
	}
	return call.ListCut(tx, in.Page, entries, cut, func(i int) int { return entries[i].Index })
}
