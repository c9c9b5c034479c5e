package setup_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner/internal/setup"
)

func TestTheEnvironmentKeepsWhatItHeld(t *testing.T) {
	dir := t.TempDir()
	layout, err := setup.NewLayout(dir + "/my team.toml")
	require.NoError(t, err)
	assert.Regexp(t, `^teamboard-runner-my_team-[0-9a-f]{6}$`, layout.Name)
	const mine, awkward = "# OLD=gone\nexport KEY=\"first key\"\nPATH=/opt/bin", "it's $HOME\nB=`id`\n"
	require.NoError(t, os.WriteFile(layout.Env, []byte(mine), 0o644))
	t.Setenv("KEY", "second key")
	t.Setenv("OLD", awkward)
	t.Setenv("PATH", "/usr/bin:.:/opt/bin")

	env, err := setup.ReadEnvironment(t.Context(), layout)
	require.NoError(t, err)
	env.KeepSurroundings("")
	for name, want := range map[string]bool{"KEY": true, "OLD": false, "ABSENT": false} {
		differs, err := env.Keep(name)
		require.NoError(t, err)
		assert.Equal(t, want, differs, name)
	}
	_, err = env.Keep("KEY=sk-secret")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "sk-secret")
	require.NoError(t, setup.Save(dir, env.File))

	env, err = setup.ReadEnvironment(t.Context(), layout)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(env.Old), mine+"\n"))
	assert.Equal(t, []string{"first key", awkward, "/opt/bin:/usr/bin"}, []string{env.Get("KEY"), env.Get("OLD"), env.Get("PATH")})
	env.KeepSurroundings("")
	assert.False(t, env.Changed())
	info, err := os.Stat(layout.Env)
	require.NoError(t, err)
	assert.Equal(t, setup.Private, info.Mode())

	require.NoError(t, os.WriteFile(layout.Env, []byte("KEY='sk-secret\n"), 0o600))
	_, err = setup.ReadEnvironment(t.Context(), layout)
	require.ErrorContains(t, err, "a shell cannot read "+layout.Env)
}

func TestSavingKeepsALinkAndLosesNoOtherWritersChange(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "runner.toml"), filepath.Join(dir, "dotfile")
	require.NoError(t, os.WriteFile(target, []byte("mine"), 0o600))
	require.NoError(t, os.Symlink(target, link))
	var both [2]*setup.File
	for i, line := range []string{"first\n", "second\n"} {
		file, err := setup.Read(link, 0o644)
		require.NoError(t, err)
		file.Append(line)
		both[i] = file
	}
	require.NoError(t, setup.Save(dir, both[0]))
	require.ErrorContains(t, setup.Save(dir, both[1]), "has changed meanwhile")
	content, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "mine\nfirst\n", string(content))
}

func TestInstalledProgramsAreOffered(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	choose := func(wanted string, typed io.Reader) string {
		name, err := setup.NewDialogue(typed, io.Discard).Program(t.Context(), wanted)
		if err != nil {
			return err.Error()
		}
		return name
	}
	assert.Contains(t, choose("", nil), "no agent program is on PATH")
	require.NoError(t, os.WriteFile(dir+"/qwen", nil, 0o755))
	assert.Equal(t, "qwen", choose("", nil))
	assert.Contains(t, choose("claude", nil), "Or give --preset one that is installed: qwen")
	require.NoError(t, os.WriteFile(dir+"/gemini", nil, 0o755))
	for typed, want := range map[string]string{"\n": "gemini", "7\n 2\n": "qwen", "Qwen\n": "qwen", "": "there was no answer"} {
		assert.Equal(t, want, choose("claude", strings.NewReader(typed)), typed)
	}
	assert.Equal(t, "qwen", choose("qwen", strings.NewReader("")))

	t.Setenv("OPENAI_API_KEY", "key")
	t.Setenv("OPENAI_BASE_URL", "url")
	t.Setenv("OPENAI_MODEL", "")
	keys, err := setup.NewDialogue(strings.NewReader("what\nn\n\n"), io.Discard).Keys(t.Context(), "qwen")
	require.NoError(t, err)
	assert.Equal(t, []string{"OPENAI_BASE_URL"}, keys)
}

func TestAnotherLoginChangesTheEnvironmentOnlyIfItBringsAProgram(t *testing.T) {
	dir := t.TempDir()
	layout, err := setup.NewLayout(dir + "/runner.toml")
	require.NoError(t, err)
	for _, program := range []string{"login1/node", "login2/node", "own/teamboard-runner", "own/tool", "go/teamboard-runner", "npm/qwen"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, program)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, program), nil, 0o755))
	}
	changes := func(locale string, path ...string) bool {
		t.Setenv("LC_CTYPE", locale)
		t.Setenv("PATH", "/usr/bin:/bin:"+dir+"/"+strings.Join(path, ":"+dir+"/"))
		env, err := setup.ReadEnvironment(t.Context(), layout)
		require.NoError(t, err)
		env.KeepSurroundings(dir + "/own")
		require.NoError(t, setup.Save(dir, env.File))
		return env.Changed()
	}
	assert.True(t, changes("", "login1"))
	assert.False(t, changes("C.UTF-8", "own", "login2", "go", "absent"))
	assert.True(t, changes("", "login1", "npm"))
}

func TestARunnerIsCurrentUntilItsProgramOrItsVariablesChange(t *testing.T) {
	dir := t.TempDir()
	layout, err := setup.NewLayout(dir + "/runner.toml")
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	assert.False(t, layout.Current(os.Getpid(), self), "it left no note")
	require.NoError(t, setup.NoteStart(layout.PIDFile, layout.Config))
	assert.True(t, layout.Current(os.Getpid(), self))
	assert.False(t, layout.Current(os.Getpid()+1, self), "the note is an earlier process's")
	assert.False(t, layout.Current(os.Getpid(), "/bin/sh"))
	require.NoError(t, os.WriteFile(layout.Env, []byte("KEY=new\n"), 0o600))
	assert.False(t, layout.Current(os.Getpid(), self))
}
