package prompt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/skill"
)

const (
	maxDocuments = 40
	maxSkills    = 50
	// maxPages bounds the look through a project's files, which every run makes.
	maxPages = 5
)

// Library is what the project's stored files offer. A prompt names them, and the model reads what it needs.
type Library struct {
	Documents []api.File
	Skills    []Skill
	// More and MoreSkills say that a list was cut short.
	More, MoreSkills bool
	// Faults tell people which skills could not be listed, and why.
	Faults []string
}

// Skill is a stored instruction for one kind of work.
type Skill struct {
	api.File
	Description string
}

// Since returns the part that was stored at a time or later.
func (l Library) Since(t time.Time) Library {
	l.Documents = slices.DeleteFunc(slices.Clone(l.Documents), func(f api.File) bool { return f.CreatedAt.Before(t) })
	l.Skills = slices.DeleteFunc(slices.Clone(l.Skills), func(s Skill) bool { return s.CreatedAt.Before(t) })
	return l
}

func (b *Brief) library(ctx context.Context, c api.Caller) (err error) {
	if b.Run.Project == "" {
		return nil
	}
	l := &b.Library
	l.Documents, l.More, err = listFiles(ctx, c, api.FileListInput{Project: b.Run.Project}, maxDocuments, func(path string) bool {
		return !api.IsNote(path) && !skill.Within(path)
	})
	if err != nil {
		return optional(err)
	}
	files, more, err := listFiles(ctx, c, api.FileListInput{Project: b.Run.Project, Prefix: skill.Folder}, maxSkills, skill.Is)
	l.MoreSkills = more
	for _, file := range files {
		if description, err := describeSkill(ctx, c, file); err != nil {
			l.Faults = append(l.Faults, fmt.Sprintf("The skill %s is left out: %v.", file.Path, err))
		} else {
			l.Skills = append(l.Skills, Skill{File: file, Description: line(skill.MaxDescription, description)})
		}
	}
	return err
}

func describeSkill(ctx context.Context, c api.Caller, file api.File) (string, error) {
	if !strings.HasPrefix(file.ContentType, "text/") {
		return "", skill.ErrNotText
	}
	piece, err := api.FileRead.Call(ctx, c, api.FileReadInput{ID: file.ID})
	if err != nil {
		return "", err
	}
	return skill.Description(piece.Text)
}

func listFiles(ctx context.Context, c api.Caller, in api.FileListInput, limit int, wanted func(path string) bool) (files []api.File, more bool, err error) {
	in.Limit = api.MaxLimit
	for range maxPages {
		page, err := api.FileList.Call(ctx, c, in)
		files = append(files, slices.DeleteFunc(page.Items, func(f api.File) bool { return !wanted(f.Path) })...)
		if in.Cursor = page.NextCursor; err != nil || in.Cursor == "" || len(files) > limit {
			return files[:min(len(files), limit)], len(files) > limit, err
		}
	}
	return files, true, nil
}
