package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sys/unix"

	"uix.su/teamboard/server/internal/file/blob"
)

// The free space below which the doctor warns, and fails.
const lowSpace, noSpace = 2 << 30, 100 << 20

func (e *exam) storage(ctx context.Context) {
	e.dataDirectory()
	ctx, cancel := context.WithTimeout(ctx, 4*patience)
	defer cancel()
	if e.S3 == (blob.S3{}) {
		e.onDisk(ctx)
	} else {
		e.inBucket(ctx)
	}
}

// onDisk opens only a store that a server has made, since opening would make its folders.
func (e *exam) onDisk(ctx context.Context) {
	dir := filepath.Join(e.DataDir, "files")
	_, err := os.Stat(filepath.Join(dir, "spool"))
	var store *blob.Store
	if err == nil {
		store, err = blob.Open(ctx, blob.Config{Dir: dir})
	}
	e.sampleFiles(ctx, func(sum string) error {
		if err != nil {
			return err
		}
		return tryRead(ctx, store, sum)
	})
}

func (e *exam) inBucket(ctx context.Context) {
	what := "writing to the bucket " + e.S3.Bucket
	const remedy = "Check --s3-url, --s3-bucket, --s3-region, TEAMBOARD_S3_ACCESS_KEY and TEAMBOARD_S3_SECRET_KEY."
	// Opening would make a bucket whose name is mistyped.
	exists, err := bucketExists(ctx, e.S3)
	if err == nil && !exists {
		e.Warn("the bucket "+e.S3.Bucket+" does not exist", "The server makes it as it starts. If you expected it, check --s3-bucket.")
		e.sampleFiles(ctx, func(string) error { return fs.ErrNotExist })
		return
	}
	var spool string
	if err == nil {
		spool, err = os.MkdirTemp("", "teamboard-doctor-")
		defer func() { _ = os.RemoveAll(spool) }()
	}
	var store *blob.Store
	if err == nil {
		store, err = blob.Open(ctx, blob.Config{Dir: spool, S3: e.S3})
	}
	if err == nil {
		err = tryWrite(ctx, store)
	}
	if e.Check(what, err, remedy) {
		e.sampleFiles(ctx, func(sum string) error { return tryRead(ctx, store, sum) })
	}
}

func bucketExists(ctx context.Context, s3 blob.S3) (bool, error) {
	address, err := url.Parse(s3.URL)
	if err != nil || address.Host == "" {
		return false, errors.New("the S3 address must look like https://s3.example.com")
	}
	client, err := minio.New(address.Host, &minio.Options{MaxRetries: 1,
		Secure: address.Scheme == "https", Region: s3.Region, Creds: credentials.NewStaticV4(s3.AccessKey, s3.SecretKey, "")})
	if err != nil {
		return false, err
	}
	return client.BucketExists(ctx, s3.Bucket)
}

func (e *exam) dataDirectory() {
	var dir unix.Stat_t
	var disk unix.Statfs_t
	err := unix.Stat(e.DataDir, &dir)
	if errors.Is(err, fs.ErrNotExist) {
		e.Warn("the data directory "+e.DataDir+" does not exist", "The server makes it as it starts. If you expected it, check --data.")
		return
	}
	for _, name := range []string{"", "files", "files/spool", "mirrors"} {
		path := filepath.Join(e.DataDir, name)
		if refusal := unix.Access(path, unix.R_OK|unix.W_OK|unix.X_OK); refusal != nil && !errors.Is(refusal, fs.ErrNotExist) && err == nil {
			err = fmt.Errorf("%s: %w", path, refusal)
		}
	}
	if err == nil {
		err = unix.Statfs(e.DataDir, &disk)
	}
	if err != nil {
		e.Fail("the data directory cannot be used: "+err.Error(), "Run the doctor as the server's user, who must own all of "+e.DataDir+".")
		return
	}
	free := disk.Bavail * uint64(disk.Bsize)
	what := fmt.Sprintf("the data directory %s has %s free", e.DataDir, humanize.IBytes(free))
	const remedy = "Make room on that disk. When it is full, uploads and merges fail, and a private database stops."
	switch {
	case free < noSpace:
		e.Fail(what, remedy)
	case free < lowSpace:
		e.Warn(what, remedy)
	default:
		e.OK("%s", what)
	}
	if int(dir.Uid) != os.Geteuid() {
		e.Warn("it belongs to another user, whose rights and git credentials may differ from yours",
			fmt.Sprintf("Run the doctor as the server's user: sudo -u '#%d' teamboard doctor", dir.Uid))
	}
}

// tryWrite stores content that no file of the board can have, and removes it.
func tryWrite(ctx context.Context, store *blob.Store) error {
	info, err := store.Put(ctx, strings.NewReader(rand.Text()))
	if err != nil {
		return err
	}
	return store.Delete(ctx, info.SHA256)
}

func tryRead(ctx context.Context, store *blob.Store, sum string) error {
	content, err := store.Open(ctx, sum)
	if err != nil {
		return err
	}
	return content.Close()
}

// sampleFiles looks at both ends: the oldest go missing when the store is changed, and the newest when it is restored.
func (e *exam) sampleFiles(ctx context.Context, read func(sum string) error) {
	files, ok := rows[struct{ SHA256 string }](ctx, e, "files",
		"(select sha256 from files order by created_at limit 25) union (select sha256 from files order by created_at desc limit 25)")
	if !ok {
		return
	}
	var missing int
	var cause error
	for _, file := range files {
		if err := read(file.SHA256); err != nil {
			missing, cause = missing+1, err
		}
	}
	switch {
	case missing > 0:
		e.Fail(fmt.Sprintf("%d of the %d oldest and newest files cannot be read: %v", missing, len(files), cause),
			"Check --data and the S3 settings. If they are right, the content is lost, and a backup has it.")
	case len(files) > 0:
		e.OK("the oldest and newest files are there (%d tried)", len(files))
	}
}
