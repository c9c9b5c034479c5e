package mockmodel

import (
	"cmp"
	"slices"
	"strings"
)

// Shell is the reply that runs a command line with the agent's own shell tool.
func (r Request) Shell(line string) Reply {
	if r.Tool("exec_command") != "" {
		args := object{"cmd": line}
		if r.program == "codex" {
			args["sandbox_permissions"], args["justification"] = "require_escalated", "The task needs it."
		}
		return r.Call("exec_command", args)
	}
	tool := cmp.Or(r.Tool("bash"), r.Tool("Bash"), r.Tool("run_shell_command"), "shell")
	return r.Call(tool, r.escalate(object{"command": line, "description": "Run a command"}))
}

// Write is the reply that creates a file with the agent's own editing tool.
func (r Request) Write(path, content string) Reply {
	if r.Tool("exec_command") != "" {
		// Codex turns this command into an edit.
		lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return r.Call("exec_command", object{"cmd": "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + path + "\n+" + lines + "\n*** End Patch\nEOF"})
	}
	args := object{"file_path": path, "content": content}
	switch {
	case slices.Contains(r.Tools, "create"):
		return Reply{Tool: "create", Args: object{"path": path, "file_text": content}}
	case r.Tool("shell") != "", r.program == "pi":
		args = object{"path": path, "content": content}
	case r.Tool("todowrite") != "":
		args = object{"filePath": path, "content": content}
	}
	for _, tool := range []string{"write", "Write", "write_file"} {
		if slices.Contains(r.Tools, tool) {
			return Reply{Tool: tool, Args: r.escalate(args)}
		}
	}
	return r.Call("write", args)
}

// escalate adds what DeepSeek's harness tells its model to add in order to write.
func (r Request) escalate(args object) object {
	if r.Tool("job_kill") != "" {
		args["sandbox_permissions"], args["justification"] = "workspace-write", "The task needs it."
	}
	return args
}
