package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"uix.su/teamboard/internal/jsonsize"
	"uix.su/teamboard/migrations"
	"uix.su/teamboard/server/internal/file/blob"
)

// A manifest is a few KiB, and 67 bytes more for each file whose content was lost. Compressed, any size is small.
const maxManifestBytes = 32 << 20

var manifestLimits = jsonsize.Limits{Depth: 8, Width: 500_000, Items: 500_000}

// Archive is an open backup that this build can restore.
type Archive struct {
	manifest
	zip *zip.ReadCloser
	// upTo makes the archive's schema, and since leads from it to this build's.
	upTo, since []string
}

// Open reads an archive's manifest, and refuses one that a newer build wrote.
func Open(path string) (*Archive, error) {
	reader, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole Team Board backup: %w", path, err)
	}
	a := &Archive{zip: reader}
	if err := a.readManifest(); err != nil {
		_ = reader.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// Close closes the archive's file.
func (a *Archive) Close() error { return a.zip.Close() }

func (a *Archive) readManifest() error {
	// The reader holds an entry to the size that it declares. A negative size is one that has overflowed.
	if info, err := fs.Stat(a.zip, manifestName); err == nil && (info.Size() > maxManifestBytes || info.Size() < 0) {
		return fmt.Errorf("not a Team Board backup: its %s is larger than %d MiB", manifestName, maxManifestBytes>>20)
	}
	text, err := fs.ReadFile(a.zip, manifestName)
	if err := manifestLimits.Check(text); err != nil {
		return fmt.Errorf("not a Team Board backup: its %s is %w", manifestName, err)
	}
	if err == nil {
		err = json.Unmarshal(text, &a.manifest)
	}
	if err != nil || a.Format == 0 || a.Schema < 1 {
		return fmt.Errorf("not a Team Board backup: it has no readable %s", manifestName)
	}
	names, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return err
	}
	var known int64
	for _, name := range names {
		source, err := fs.ReadFile(migrations.Files, name)
		if err != nil {
			return err
		}
		if known, err = goose.NumericComponent(name); err != nil {
			return err
		}
		up, _, _ := strings.Cut(string(source), "-- +goose Down")
		if known <= a.Schema {
			a.upTo = append(a.upTo, up)
		} else {
			a.since = append(a.since, up)
		}
	}
	if a.Format > format || a.Schema > known {
		return fmt.Errorf("a newer Team Board wrote it (schema %d; this build knows %d): restore it with that one", a.Schema, known)
	}
	return nil
}

// storeContent only adds to the store, so it is harmless if the restore then fails.
func (a *Archive) storeContent(ctx context.Context, blobs *blob.Store) error {
	for _, entry := range a.zip.File {
		sum, isContent := strings.CutPrefix(entry.Name, filePrefix)
		if !isContent || sum == "" {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return err
		}
		stored, err := blobs.Put(ctx, content)
		_ = content.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
		if stored.SHA256 != sum {
			return fmt.Errorf("%s is damaged: its checksum is %s", entry.Name, stored.SHA256)
		}
	}
	return nil
}
