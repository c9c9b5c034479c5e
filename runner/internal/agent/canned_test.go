package agent_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const cannedFlag = "--canned-agent"

// canned is an agent that gives each method its answers in turn, and then an empty result. An answer is the members of
// a JSON-RPC message. Lines before its last are session updates.
type canned map[string][]string

// command starts this program as the agent, and heard returns the methods and parameters that it has got.
func (c canned) command(t *testing.T) (command []string, heard func() string) {
	self, err := os.Executable()
	require.NoError(t, err)
	answers, err := json.Marshal(c)
	require.NoError(t, err)
	log := t.TempDir() + "/heard"
	return []string{self, cannedFlag, string(answers), log}, func() string {
		content, err := os.ReadFile(log)
		require.NoError(t, err)
		return string(content)
	}
}

func cannedMain() {
	if len(os.Args) < 4 || os.Args[1] != cannedFlag {
		return
	}
	answers := canned{"initialize": {hello("")}, "session/new": {opened(""), opened("")}}
	_ = json.Unmarshal([]byte(os.Args[2]), &answers)
	log, _ := os.Create(os.Args[3])
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID, Params json.RawMessage
			Method     string
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		_, _ = fmt.Fprintf(log, "%s %s\n", request.Method, request.Params)
		queue := append(answers[request.Method], `"result": {}`)
		answers[request.Method] = queue[1:]
		parts := strings.Split(queue[0], "\n")
		for update := range slices.Values(parts[:len(parts)-1]) {
			fmt.Printf(`{"jsonrpc": "2.0", "method": "session/update", "params": {"update": %s}}`+"\n", update)
		}
		fmt.Printf(`{"jsonrpc": "2.0", "id": %s, %s}`+"\n", request.ID, parts[len(parts)-1])
	}
	os.Exit(0)
}

func hello(more string) string  { return `"result": {` + more + `"protocolVersion": 1}` }
func opened(more string) string { return `"result": {` + more + `"sessionId": "s"}` }
