package erase

import (
	"context"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// Quotations are looked for of so much of each version, and of all together.
const (
	versionBytes = 256 << 10
	quotedBytes  = 2 << 20
)

func (r rules) purgeFile(ctx context.Context, c *call.Call, in api.FilePurgeInput) (none api.Purged, err error) {
	var versions []api.File
	err = c.Read(ctx, func(tx *call.Tx) (err error) {
		versions, err = findVersions(ctx, tx, in)
		return err
	})
	if err != nil {
		return none, err
	}
	texts := r.readTexts(ctx, versions)
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Purged, error) {
		versions, err := findVersions(ctx, tx, in)
		if err != nil {
			return none, err
		}
		return r.purge(ctx, tx, versions, texts)
	})
}

// findVersions returns what a purge covers, newest first. Attachments share names, so a path finds one only if nothing else has it.
func findVersions(ctx context.Context, tx *call.Tx, in api.FilePurgeInput) ([]api.File, error) {
	project := ""
	if in.Project != api.TeamRoom {
		found, err := tx.Project(in.Project)
		if err != nil {
			return nil, err
		}
		project = found.Key
	}
	path, folder, err := file.PathOrFolder(in.Path)
	if err != nil {
		return nil, err
	}
	all, err := records[api.File](ctx, tx, `select id, project, path, version, size, sha256, content_type, draft, created_by, created_at from files
		where project = $1 and case when $3 then version > 0 and starts_with(path, $2 || '/') else path = $2 end order by created_at desc`, project, path, folder)
	if err != nil {
		return nil, err
	}
	named := slices.IndexFunc(all, func(f api.File) bool { return f.ID == in.ID })
	versions := slices.DeleteFunc(slices.Clone(all), func(f api.File) bool { return f.Version == 0 })
	switch {
	case len(all) == 0, in.ID != "" && named < 0:
		return nil, words.Refuse(api.CodeNotFound, "erase.no_file", "path", in.Path)
	case named >= 0 && all[named].Version == 0:
		return all[named : named+1], nil
	case len(versions) > 0:
		return versions, nil
	case len(all) > 1:
		return nil, words.Invalid("id", "erase.which_attachment", "path", path)
	}
	return all, nil
}

func (r rules) readTexts(ctx context.Context, versions []api.File) (texts []string) {
	room := quotedBytes
	for _, f := range versions {
		if file.IsText(f.ContentType) && room > 0 {
			// Storage logs its own faults, and content that it has lost must not keep a file from being purged.
			text, _, _ := r.files.Text(ctx, f, 0, versionBytes)
			texts, room = append(texts, text), room-len(text)
		}
	}
	return texts
}

func (r rules) purge(ctx context.Context, tx *call.Tx, versions []api.File, texts []string) (out api.Purged, err error) {
	oldest := versions[len(versions)-1]
	e := &erasure{tx: tx, project: oldest.Project, since: oldest.CreatedAt}
	var refs []string
	for _, f := range versions {
		if e.files = append(e.files, f.ID); f.Version > 0 {
			refs = append(refs, f.Project+"/"+f.Path)
		}
	}
	spoken, heard, err := r.followRecordings(ctx, e)
	if err != nil {
		return out, err
	}
	e.text = newErasedText("", slices.Concat(texts, spoken)...)
	if e.events, err = column[int64](ctx, tx, "select seq from events where type = 'file_updated' and data #>> '{file,id}' = any($1) order by seq", e.files); err != nil {
		return out, err
	}
	feed.Erase(tx.Tx, e.events)
	if err := e.eraseNotices(ctx, versions); err != nil {
		return out, err
	}
	// A file that was moved may still be indexed under its earlier path.
	unindex(tx, `kind = 'file' and project = $1 and (ref = any($2) or not exists (select from file_tree t where t.project = $1 and ref = $1 || '/' || t.path))`, e.project, refs)
	var given []string
	if strings.Join(texts, "") != "" {
		given, err = column[string](ctx, tx, `select id from runs where task in (select task from task_files where file = any($1))
			and kind <> 'check' and (ended_at is null or ended_at >= $2)`, e.files, e.since)
	}
	if err != nil {
		return out, err
	}
	if err := e.detach(ctx); err != nil {
		return out, err
	}
	if out.Bytes, err = r.dropFiles(ctx, tx, e.files); err != nil {
		return out, err
	}
	if err := e.spread(ctx, slices.Concat(given, heard)...); err != nil {
		return out, err
	}
	tx.Emit(api.Event{Type: api.EventFilePurged, Project: e.project, Data: api.EventData{Erases: e.events, Purged: e.files, Elides: e.elided}})
	out.Versions = len(versions)
	return out, nil
}

// eraseNotices erases the tracker's notices that list one of the files by its path.
func (e *erasure) eraseNotices(ctx context.Context, versions []api.File) error {
	paths := make([]string, len(versions))
	for i, f := range versions {
		paths[i] = f.Path
	}
	seqs, err := column[int64](ctx, e.tx, `select seq from events
		where type = 'notice' and project = $1 and string_to_array(data #>> '{args,paths}', ', ') && $2`, e.project, paths)
	feed.Erase(e.tx.Tx, seqs)
	e.events = append(e.events, seqs...)
	return err
}

// detach takes the files away from the tasks and the checks that have them.
func (e *erasure) detach(ctx context.Context) error {
	kept := func(files string) string {
		return "(select coalesce(jsonb_agg(f), '[]') from jsonb_array_elements(" + files + ") f where f ->> 'id' <> all($1))"
	}
	e.tx.Queue("update checks set evidence = "+kept("evidence")+" where "+holdsAny("evidence"), e.files)
	e.tx.Queue("update events set data = jsonb_set(data, '{check,evidence}', "+kept("data #> '{check,evidence}'")+
		") where type = 'check_reported' and "+holdsAny("data #> '{check,evidence}'"), e.files)
	keys, err := column[string](ctx, e.tx, "delete from task_files where file = any($1) returning task", e.files)
	if err != nil || len(keys) == 0 {
		return err
	}
	// A task's entry has the names of its files. Its event brings the entry back without them.
	unindex(e.tx, "kind = 'task' and ref = any($1)", keys)
	set := task.Open(e.tx)
	if err := set.LoseFiles(ctx, keys); err != nil {
		return err
	}
	return review.Save(ctx, set)
}

// holdsAny is the condition that a JSON list of files has one of the ids $1.
func holdsAny(files string) string {
	return "exists (select from jsonb_path_query(" + files + ", '$[*].id') held where held #>> '{}' = any($1))"
}

// unusedAttachments returns those of the files that are in no tree, and that no message, task or check has.
func unusedAttachments(ctx context.Context, tx *call.Tx, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return column[string](ctx, tx, `select id from files where id = any($1) and version = 0
		except select file from task_files where file = any($1)
		except select jsonb_path_query(evidence, '$[*].id') #>> '{}' from checks
		except select jsonb_path_query(data, '$.attachments[*].id') #>> '{}' from events where type = 'message'`, ids)
}

// dropFiles deletes files that nothing refers to any more, and returns the space that this frees.
func (r rules) dropFiles(ctx context.Context, tx *call.Tx, ids []string) (int64, error) {
	if len(ids) == 0 {
		return 0, nil
	}
	forgetResultsWith(tx, time.Time{}, ids)
	tx.Queue("delete from file_tree where file = any($1)", ids)
	tx.Queue("delete from file_drafts where file = any($1)", ids)
	content, err := records[file.Content](ctx, tx, "with gone as (delete from files where id = any($1) returning sha256, size) select distinct * from gone", ids)
	if err != nil {
		return 0, err
	}
	return r.files.Release(ctx, tx, content)
}

// announce gives each task an event, and derives its waits again.
func announce(ctx context.Context, tx *call.Tx, keys []string) error {
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	if err != nil {
		return err
	}
	return tx.As(call.Tracker, func() error {
		for _, t := range tasks {
			set.Touch(t)
			t.Announce()
		}
		return review.Save(ctx, set)
	})
}
