package file

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
)

// freeTime is how long an erasure's caller waits for storage, and how long one deletion may take. The background does the rest.
const freeTime = 10 * time.Second

// Content is what the row of a file named.
type Content struct {
	SHA256 string
	Size   int64
}

// Release follows the deletion of rows. It has their content deleted from storage
// after the commit, unless another file has the same, and returns the space that this frees.
func (r *Rules) Release(ctx context.Context, tx *call.Tx, content []Content) (freed int64, err error) {
	sums := make([]string, len(content))
	for i, c := range content {
		sums[i] = c.SHA256
	}
	unused, err := filedb.New(tx).ErasuresAdd(ctx, sums)
	slices.Sort(unused)
	for _, c := range content {
		if _, found := slices.BinarySearch(unused, c.SHA256); found {
			freed += c.Size
		}
	}
	tx.AfterCommit(func() {
		ctx, cancel := context.WithTimeout(ctx, freeTime)
		defer cancel()
		_ = r.free(ctx) // the background tries again, and reports
	})
	return freed, err
}

// beginUpload returns the claim that must still stand when the upload's row is written. An erasure that
// commits before the claim is cancelled by the second statement, and one that commits after it voids the claim.
func (r *Rules) beginUpload(ctx context.Context, sum string) (claim string, err error) {
	q := filedb.New(r.pipeline.DB)
	if claim, err = q.UploadBegin(ctx, sum); err != nil {
		return "", err
	}
	return claim, q.ErasureCancel(ctx, sum)
}

// free deletes released content from storage until none is left.
func (r *Rules) free(ctx context.Context) (err error) {
	for err == nil {
		err = r.freeOne(ctx)
	}
	if store.Missing(err) {
		return nil
	}
	return err
}

// freeOne is the one transaction that waits for storage. It holds a single row, and no lock of the board's. An upload
// of the same content waits for that row in beginUpload, and so stores its copy only after this one has gone.
func (r *Rules) freeOne(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, freeTime)
	defer cancel()
	tx, err := r.pipeline.DB.Begin(ctx, store.Unlocked)
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	sum, err := filedb.New(tx).ErasureTake(ctx)
	if err != nil {
		return err
	}
	if err := r.blobs.Delete(ctx, sum); err != nil {
		return err
	}
	return tx.Commit(ctx)
}
