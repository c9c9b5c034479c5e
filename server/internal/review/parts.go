package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

// maxPartsText bounds the list of parts that is the result of a feature which the tracker submits.
const maxPartsText = 20_000

// earlierParts lists the children of a reopened feature that belong to a change which has landed, and returns the seq of that landing.
func earlierParts(ctx context.Context, set *task.Set, feature *task.Task) (keys []string, landing int64, err error) {
	if !set.IsFeature(feature) {
		return nil, 0, nil
	}
	queries := reviewdb.New(set.Tx)
	if landing, err = queries.FeatureLastLanding(ctx, feature.Key); err != nil || landing == 0 {
		return nil, 0, err
	}
	keys, err = queries.PartListEarlier(ctx, feature.Key, landing)
	return keys, landing, err
}

// listParts names what a feature's change is made of, oldest first: its finished children, and whatever else has left code on its branch.
func listParts(ctx context.Context, set *task.Set, feature *task.Task, descendants []*task.Task) (string, error) {
	earlier, landing, err := earlierParts(ctx, set, feature)
	if err != nil {
		return "", err
	}
	keys, err := reviewdb.New(set.Tx).PartListMerged(ctx, landing, feature.Project, mr.Branch(feature.Key))
	if err != nil {
		return "", err
	}
	merged, err := set.Load(ctx, keys)
	if err != nil {
		return "", err
	}
	var parts []*task.Task
	for _, t := range descendants {
		if t.Parent == feature.Key && t.Status() == api.StatusDone && t.Outcome != task.OutcomeSkipped && !slices.Contains(earlier, t.Key) {
			parts = append(parts, t)
		}
	}
	listed := task.Keys(parts)
	for _, t := range merged {
		if !slices.ContainsFunc(listed, func(key string) bool { return key == t.Key || slices.Contains(t.Ancestors, key) }) {
			parts = append(parts, t)
		}
	}
	slices.SortFunc(parts, func(a, b *task.Task) int { return cmp.Compare(a.ID, b.ID) })
	var list strings.Builder
	for _, part := range parts {
		switch {
		case part.Resolves != "":
		case part.Status() == api.StatusCancelled:
			fmt.Fprintf(&list, "- %s: %s (cancelled after its code had merged)\n", part.Key, part.Title)
		default:
			fmt.Fprintf(&list, "- %s: %s\n", part.Key, part.Title)
		}
	}
	return call.Clip(strings.TrimSpace(list.String()), maxPartsText), nil
}
