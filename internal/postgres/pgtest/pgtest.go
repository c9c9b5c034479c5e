// Package pgtest gives each test a database of its own on real PostgreSQL: in
// a throw-away cluster, or in the one that TEAMBOARD_TEST_DATABASE_URL names.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/internal/postgres"
)

var shared struct {
	sync.Mutex
	url       string
	dir       string
	cluster   *postgres.Cluster
	templates map[uintptr]string
}

// Main runs a package's tests and then removes what NewDatabase started. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	if err := Close(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// Close is the second half of Main, for a TestMain that has more to do.
func Close() error {
	shared.Lock()
	defer shared.Unlock()
	var err error
	if shared.cluster != nil {
		err = errors.Join(shared.cluster.Stop(), os.RemoveAll(shared.dir))
	} else {
		for _, name := range shared.templates {
			err = errors.Join(err, drop(shared.url, name))
		}
	}
	shared.url, shared.cluster, shared.templates = "", nil, nil
	return err
}

// NewDatabase returns the URL of a database that is dropped when the test ends.
// It is a copy of one that prepare filled, which runs once per function and must
// close its connections. With a nil prepare the database is empty.
func NewDatabase(t testing.TB, prepare func(url string) error) string {
	t.Helper()
	admin, template, err := templateFor(prepare)
	if err != nil {
		t.Fatalf("tests need PostgreSQL: %v", err)
	}
	name, databaseURL, err := create(admin, template)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(admin, name); err != nil {
			t.Error(err)
		}
	})
	return databaseURL
}

func templateFor(prepare func(string) error) (admin, template string, err error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.url == "" {
		if err := start(); err != nil {
			return "", "", err
		}
	}
	if prepare == nil {
		return shared.url, "template0", nil
	}
	key := reflect.ValueOf(prepare).Pointer()
	if shared.templates[key] == "" {
		name, databaseURL, err := create(shared.url, "template0")
		if err != nil {
			return "", "", err
		}
		if err := prepare(databaseURL); err != nil {
			return "", "", errors.Join(fmt.Errorf("prepare the template: %w", err), drop(shared.url, name))
		}
		shared.templates[key] = name
	}
	return shared.url, shared.templates[key], nil
}

func start() (err error) {
	shared.templates = map[uintptr]string{}
	if shared.url = os.Getenv("TEAMBOARD_TEST_DATABASE_URL"); shared.url != "" {
		return nil
	}
	if shared.dir, err = os.MkdirTemp("", "teamboard-pgtest-"); err != nil {
		return err
	}
	config := postgres.Config{Dir: shared.dir, Bin: os.Getenv("TEAMBOARD_POSTGRES_BIN"), Throwaway: true}
	if shared.cluster, err = postgres.Start(context.Background(), config); err != nil {
		return errors.Join(err, os.RemoveAll(shared.dir))
	}
	shared.url = shared.cluster.URL()
	return nil
}

func create(admin, template string) (name, databaseURL string, err error) {
	address, err := url.Parse(admin)
	if err != nil {
		return "", "", err
	}
	name = "teamboard_test_" + strings.ToLower(rand.Text())
	address.Path = "/" + name
	// Copying files is several times cheaper than logging every page, when nothing is synced.
	return name, address.String(), execute(admin, "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY file_copy")
}

func drop(admin, name string) error {
	return execute(admin, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
}

func execute(databaseURL, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
