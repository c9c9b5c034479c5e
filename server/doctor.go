package server

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"uix.su/teamboard/server/internal/doctor"
	"uix.su/teamboard/server/internal/release"
)

// DoctorOptions holds what Doctor needs to know beside a server's Config.
type DoctorOptions struct {
	// NoDatabase says why the Config has no DatabaseURL. The rest is checked all the same.
	NoDatabase error
	// Bridges names the chat services whose bridges run inside the server.
	Bridges []string
	// Secrets are kept out of the findings, as those in the Config are.
	Secrets []string
}

// Doctor checks a board whether or not its server runs, writes what it finds to out, and fails if any check does.
// It neither migrates nor changes the board. The Config's forges must not share their mirrors with a running server.
func Doctor(ctx context.Context, config Config, options DoctorOptions, out io.Writer) error {
	c := config.withDefaults()
	secrets := append([]string{c.OwnerToken, c.MetricsToken, c.S3.AccessKey, c.S3.SecretKey, c.OIDC.ClientSecret, c.Speech.Token}, options.Secrets...)
	if database, err := pgconn.ParseConfig(c.DatabaseURL); err == nil {
		secrets = append(secrets, database.Password)
	}
	return doctor.Run(ctx, doctor.Config{
		Version: c.Version, Listen: c.Listen, PublicURL: cmp.Or(strings.TrimRight(c.PublicURL, "/"), doctor.LocalURL(c.Listen)),
		DataDir: c.DataDir, DatabaseURL: c.DatabaseURL, NoDatabase: options.NoDatabase, S3: c.S3, TrustedProxies: c.TrustedProxies,
		Releases: release.Folder(c.Releases), Forges: c.Forges, Bridges: options.Bridges, Secrets: secrets,
	}, out)
}
