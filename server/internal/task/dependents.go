package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// dependents answers alike before and after a cancellation, so that a client may ask at either moment.
func dependents(ctx context.Context, tx *call.Tx, in api.TaskDependentsInput) (out api.Dependents, err error) {
	keys := make([]string, len(in.Tasks))
	for i, name := range in.Tasks {
		keys[i] = normal(name)
	}
	db := taskdb.New(tx)
	unknown, err := db.TaskListUnknown(ctx, keys, tx.Actor.Projects)
	if err != nil {
		return out, err
	}
	if len(unknown) > 0 {
		return out, words.Refuse(api.CodeNotFound, "task.not_found", "task", unknown[0])
	}
	all, err := db.TaskListDependents(ctx, keys)
	if err != nil {
		return out, err
	}
	seen := slices.DeleteFunc(slices.Clone(all), func(key string) bool { return !tx.Actor.Sees(projectOf(key)) })
	out = api.Dependents{Items: []api.Task{}, Count: len(seen), Elsewhere: len(all) - len(seen)}
	set := Open(tx)
	tasks, err := set.Load(ctx, seen[:min(len(seen), api.MaxLimit)])
	for _, t := range tasks {
		out.Items = append(out.Items, set.Brief(t))
	}
	return out, err
}
