package sandbox

import (
	"os"
	"os/user"
	"path/filepath"
)

// secretsAtHome are the usual places of credentials, and of Team Board's own files.
var secretsAtHome = []string{
	".ssh", ".gnupg", ".netrc", ".git-credentials", ".pgpass", ".aws", ".kube", ".docker",
	".config/git/credentials", ".cache/git", ".git-credential-cache", ".config/gh", ".config/tea",
	".config/teamboard", ".local/share/teamboard", ".local/share/keyrings", ".bash_history", ".zsh_history",
}

func alwaysHidden() []string {
	// A read-only mount does not stop a connection to a socket, so the places
	// of sockets (ssh-agent, Docker, D-Bus, PostgreSQL) go altogether.
	paths := []string{"/tmp", "/var/tmp", "/run", "/etc/ssh", "/etc/teamboard", "/var/lib/teamboard", "/var/lib/postgresql"}
	for _, name := range []string{"SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "TEAMBOARD_DATA"} {
		if path := os.Getenv(name); path != "" {
			paths = append(paths, path)
		}
	}
	for _, name := range []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		if path := os.Getenv(name); path != "" {
			paths = append(paths, filepath.Join(path, "teamboard"))
		}
	}
	homes := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir) // ssh goes by the account, not by $HOME
	}
	for _, home := range homes {
		for _, secret := range secretsAtHome {
			paths = append(paths, filepath.Join("/", home, secret))
		}
	}
	return paths
}
