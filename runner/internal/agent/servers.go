package agent

import (
	"context"
	"os"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/relay"
)

// remoteRunner is the program that holds the relay on an SSH host.
const remoteRunner = "teamboard-runner"

// describeServers words the MCP servers for ACP, where every agent must take stdio and only some take HTTP.
func (s *Session) describeServers(ctx context.Context) ([]acp.McpServer, error) {
	described := []acp.McpServer{}
	if s.launch.settings.HasServers {
		return described, nil
	}
	for _, server := range s.launch.servers {
		if len(server.Command) == 0 && !s.abilities.McpCapabilities.Http {
			program, err := s.relayProgram(ctx)
			if err != nil {
				return nil, words.Error("runner.needs_relay", "server", server.Name, "cause", err)
			}
			server.Command, server.Env = relay.Command(program, server.URL, server.Headers)
		}
		described = append(described, describeServer(server))
	}
	return described, nil
}

func describeServer(server Server) acp.McpServer {
	if len(server.Command) > 0 {
		stdio := &acp.McpServerStdio{Name: server.Name, Command: server.Command[0], Args: server.Command[1:], Env: []acp.EnvVariable{}}
		for name, value := range server.Env {
			stdio.Env = append(stdio.Env, acp.EnvVariable{Name: name, Value: value})
		}
		return acp.McpServer{Stdio: stdio}
	}
	http := &acp.McpServerHttpInline{Type: "http", Name: server.Name, Url: server.URL, Headers: []acp.HttpHeader{}}
	for name, value := range server.Headers {
		http.Headers = append(http.Headers, acp.HttpHeader{Name: name, Value: value})
	}
	return acp.McpServer{Http: http}
}

// relayProgram finds the runner on the agent's host. An agent would go on in silence without a server that does not start.
func (s *Session) relayProgram(ctx context.Context) (string, error) {
	if s.config.SSH == nil {
		return os.Executable()
	}
	var path strings.Builder
	find := process.Command{Args: []string{"sh", "-c", "command -v " + remoteRunner}, Env: s.config.Env, SSH: s.config.SSH, Stdout: &path}
	if err := process.Run(ctx, find); err != nil {
		return "", words.Error("runner.no_relay", "program", remoteRunner, "host", s.config.SSH.Host, "cause", err)
	}
	return strings.TrimSpace(path.String()), nil
}
