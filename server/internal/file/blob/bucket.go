package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// S3 names a bucket of any S3-compatible service.
type S3 struct {
	URL       string
	Bucket    string
	Region    string
	AccessKey string
	SecretKey string
}

// objectPrefix lets the bucket hold other things too.
const objectPrefix = "sha256/"

type bucket struct {
	client *minio.Client
	name   string
}

func openBucket(ctx context.Context, config S3) (bucket, error) {
	address, err := url.Parse(config.URL)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || strings.Trim(address.Path, "/") != "" {
		return bucket{}, errors.New("the S3 address must look like https://s3.example.com, with no path")
	}
	client, err := minio.New(address.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(config.AccessKey, config.SecretKey, ""),
		Secure: address.Scheme == "https",
		Region: config.Region,
	})
	if err != nil {
		return bucket{}, err
	}
	exists, err := client.BucketExists(ctx, config.Bucket)
	if err == nil && !exists {
		err = client.MakeBucket(ctx, config.Bucket, minio.MakeBucketOptions{Region: config.Region})
	}
	if minio.ToErrorResponse(err).Code == minio.BucketAlreadyOwnedByYou {
		err = nil // Another server was starting too.
	}
	return bucket{client, config.Bucket}, err
}

// put gives the client a file of known size, from which it streams its parts without buffering them.
func (b bucket) put(ctx context.Context, spooled *os.File, info Info) error {
	content := io.NewSectionReader(spooled, 0, info.Size)
	_, err := b.client.PutObject(ctx, b.name, objectPrefix+info.SHA256, content, info.Size, minio.PutObjectOptions{})
	return err
}

func (b bucket) open(ctx context.Context, sum string) (io.ReadSeekCloser, error) {
	object, err := b.client.GetObject(ctx, b.name, objectPrefix+sum, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	// GetObject is lazy: only this request finds that the object is missing.
	if _, err := object.Stat(); err != nil {
		_ = object.Close()
		if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
			err = fmt.Errorf("content %s: %w", sum, fs.ErrNotExist)
		}
		return nil, err
	}
	return object, nil
}

func (b bucket) remove(ctx context.Context, sum string) error {
	return b.client.RemoveObject(ctx, b.name, objectPrefix+sum, minio.RemoveObjectOptions{})
}

func (b bucket) walk(ctx context.Context, visit func(Info) error) error {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: objectPrefix, Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		if err := visit(Info{SHA256: strings.TrimPrefix(object.Key, objectPrefix), Size: object.Size}); err != nil {
			return err
		}
	}
	return ctx.Err()
}
