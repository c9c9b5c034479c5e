package task

import (
	"cmp"
	"context"
	"math"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

type earlierRow struct {
	Task string `json:"task"`
	api.EarlierTexts
}

// replaced returns the stored texts that a write is about to replace, and their names.
func (t *Task) replaced() (row earlierRow, names []string) {
	if t.isNew {
		return row, nil
	}
	keep := func(name, stored, next string) *string {
		if stored == next {
			return nil
		}
		names = append(names, name)
		return new(stored)
	}
	row = earlierRow{t.Key, api.EarlierTexts{
		Version: t.Version, ReplacedBy: t.actor.Name, ReplacedAt: t.UpdatedAt,
		Title:       keep(api.TextTitle, t.stored.Title, t.Title),
		Description: keep(api.TextDescription, t.storedTexts.Description, t.Description),
		Acceptance:  keep(api.TextAcceptance, t.storedTexts.Acceptance, t.Acceptance),
	}}
	return row, names
}

func history(ctx context.Context, tx *call.Tx, in api.TaskHistoryInput) (none api.List[api.EarlierTexts], err error) {
	key, err := tx.TaskKey(ctx, in.Task)
	if err != nil {
		return none, err
	}
	after, err := call.After[int32](tx, in.Page)
	if err != nil {
		return none, err
	}
	newest := cmp.Or(in.Version, math.MaxInt32)
	if after != nil {
		newest = max(int(*after)-1, 0)
	}
	// Two texts of 256 KiB each may stand in a row, so a long page is not read only to be cut.
	page := api.Page{Limit: min(in.Size(), api.DefaultLimit)}
	items, err := listEarlier(ctx, tx, key, newest, page.Limit+1)
	if err != nil {
		return none, err
	}
	return call.List(tx, page, items, func(i int) int { return items[i].Version })
}

// Restoring returns the edit that brings earlier texts of t back.
func (s *Set) Restoring(ctx context.Context, t *Task, in api.TaskRestoreInput) (edit api.TaskUpdateInput, err error) {
	found, err := listEarlier(ctx, s.Tx, t.Key, in.Version, 1)
	if err != nil {
		return edit, err
	}
	if len(found) == 0 || found[0].Version != in.Version {
		return edit, words.Refuse(api.CodeNotFound, "edit.no_earlier", "task", t.Key, "version", in.Version)
	}
	texts := map[string]*string{api.TextTitle: found[0].Title, api.TextDescription: found[0].Description, api.TextAcceptance: found[0].Acceptance}
	if len(in.Fields) > 0 {
		chosen := map[string]*string{}
		for _, name := range in.Fields {
			if chosen[name] = texts[name]; texts[name] == nil {
				return edit, words.Invalid("fields", "edit.not_replaced", "field", name)
			}
		}
		texts = chosen
	}
	return api.TaskUpdateInput{
		Task: t.Key, Expect: in.Expect, Title: api.SetIfAny(texts[api.TextTitle]).Value,
		TaskFields: api.TaskFields{Description: api.SetIfAny(texts[api.TextDescription]), Acceptance: api.SetIfAny(texts[api.TextAcceptance])},
	}, nil
}

func listEarlier(ctx context.Context, tx *call.Tx, key string, newest, most int) ([]api.EarlierTexts, error) {
	rows, err := taskdb.New(tx).EarlierTextList(ctx, key, newest, most)
	items := make([]api.EarlierTexts, len(rows))
	for i, row := range rows {
		items[i] = api.EarlierTexts(row)
	}
	return items, err
}
