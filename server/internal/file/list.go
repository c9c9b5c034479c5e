package file

import (
	"context"
	"math"

	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
)

func list(ctx context.Context, tx *call.Tx, in api.FileListInput) (page api.List[api.File], err error) {
	project, err := tx.Project(in.Project)
	if err != nil {
		return page, err
	}
	query := filedb.FileListParams{Project: project.Key, Prefix: norm.NFC.String(in.Prefix), Most: in.Size() + 1}
	if query.Task, err = taskToRead(ctx, tx, project.Key, in.Task); err != nil {
		return page, err
	}
	if query.Feature, err = featureOf(ctx, tx, query.Task); err != nil {
		return page, err
	}
	if after, err := call.After[string](tx, in.Page); err != nil {
		return page, err
	} else if after != nil {
		query.After = *after
	}
	files, err := convert(filedb.New(tx).FileList(ctx, query))
	if err != nil {
		return page, err
	}
	return call.List(tx, in.Page, files, func(i int) string { return files[i].Path })
}

func versions(ctx context.Context, tx *call.Tx, in api.FileVersionsInput) (page api.List[api.File], err error) {
	query := filedb.FileVersionsParams{Before: math.MaxInt64, Most: in.Size() + 1}
	if query.Project, query.Path, err = locate(tx, in.Project, in.Path); err != nil {
		return page, err
	}
	if before, err := call.After[int64](tx, in.Page); err != nil {
		return page, err
	} else if before != nil {
		query.Before = *before
	}
	files, err := convert(filedb.New(tx).FileVersions(ctx, query))
	if err != nil {
		return page, err
	}
	if len(files) == 0 && in.Cursor == "" {
		return page, noFile(query.Project, query.Path)
	}
	return call.List(tx, in.Page, files, func(i int) int { return files[i].Version })
}

// inFolder lists every current file under a folder, given with its final slash.
func inFolder(ctx context.Context, tx *call.Tx, project, folder string) ([]api.File, error) {
	return convert(filedb.New(tx).FileList(ctx, filedb.FileListParams{Project: project, Prefix: folder, Most: math.MaxInt32}))
}

func convert(rows []filedb.File, err error) ([]api.File, error) {
	files := make([]api.File, len(rows))
	for i, row := range rows {
		files[i] = api.File(row)
	}
	return files, err
}
