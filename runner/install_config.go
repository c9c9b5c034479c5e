package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/role"
	"uix.su/teamboard/runner/internal/setup"
)

// settleURL keeps the agents of two boards out of one file, whose tokens all go to one address.
func (i *installer) settleURL() error {
	present := strings.TrimRight(cmp.Or(i.config.URL, i.env.Get("TEAMBOARD_URL"), DefaultURL), "/")
	i.URL = strings.TrimRight(cmp.Or(i.URL, present), "/")
	if !isWebAddress(i.URL) {
		return fmt.Errorf("TEAMBOARD_URL must be the tracker's address, such as %s", DefaultURL)
	}
	if len(i.file.Old) > 0 && !strings.EqualFold(i.URL, present) {
		return fmt.Errorf("%s is for the board at %s, and this agent is for %s. If the board has moved, change url there. "+
			"For a second board, add this to the line: --config ~/.config/teamboard/second.toml", i.file.Path, present, i.URL)
	}
	return nil
}

// configure works out what the files will hold.
func (i *installer) configure(ctx context.Context) (err error) {
	if i.table = i.knownTable(ctx); i.table != "" {
		err = i.keepAgent()
	} else {
		err = i.addAgent(ctx)
	}
	if err != nil {
		return err
	}
	if i.config, err = parse(i.file.Path, i.file.New); err != nil {
		return fmt.Errorf("an [agents.%s] table cannot be added after the settings that are there: %w", i.table, err)
	}
	i.config.WorkDir = cmp.Or(i.config.WorkDir, i.env.Get("TEAMBOARD_WORK_DIR"))
	return i.keepVariables(i.config.Agents[i.table])
}

// knownTable finds the member in the configuration: by a token of its own or, since that may have been revoked, by its name.
func (i *installer) knownTable(ctx context.Context) (found string) {
	for _, name := range slices.Sorted(maps.Keys(i.config.Agents)) {
		if token, err := i.config.token(i.config.Agents[name]); err == nil {
			if owner, _ := member.IdentifyPromptly(ctx, i.trialClient(token)); owner.Name == i.member {
				return name
			} else if owner.Name != "" {
				continue
			}
		}
		if strings.EqualFold(name, i.member) {
			found = name
		}
	}
	return found
}

// keepAgent changes nothing but the token, since the user may have edited the table.
func (i *installer) keepAgent() (err error) {
	agent := i.config.Agents[i.table]
	i.Say("%s is already in %s, and keeps the settings that it has there.", i.table, i.file.Path)
	if token, _ := i.config.token(agent); token == i.Agent.Token {
		return nil
	}
	if agent.TokenFile != "" {
		return i.saveToken(i.config.path(agent.TokenFile))
	}
	variable := cmp.Or(agent.TokenEnv, defaultTokenEnv)
	for name, other := range i.config.Agents {
		if name != i.table && other.TokenFile == "" && cmp.Or(other.TokenEnv, defaultTokenEnv) == variable {
			return fmt.Errorf("%s and %s both take their token from %s. Give %[1]s a token_file", i.table, name, variable)
		}
	}
	return i.env.Replace(variable, i.Agent.Token)
}

func (i *installer) saveToken(path string) (err error) {
	i.tokenFile, err = setup.Read(path, setup.Private)
	i.tokenFile.New = []byte(i.Agent.Token + "\n")
	return err
}

func (i *installer) addAgent(ctx context.Context) (err error) {
	agent := i.Agent
	if len(agent.Command) == 0 {
		if agent.Preset, err = i.Program(ctx, agent.Preset); err != nil {
			return err
		}
	}
	if len(agent.PassEnv) == 0 {
		if agent.PassEnv, err = i.Keys(ctx, agent.Preset); err != nil {
			return err
		}
	}
	// Another member's table may have this one's name.
	i.table = i.member
	for n := 2; slices.Contains(slices.Collect(maps.Keys(i.config.Agents)), i.table); n++ {
		i.table = fmt.Sprintf("%s_%d", i.member, n)
	}
	tokenFile := i.layout.TokenFile(i.table)
	agent.TokenEnv, agent.TokenFile = "", filepath.Base(tokenFile)
	if len(i.file.Old) == 0 {
		// Two boards may each have a member of one name, so each runner has its own directory.
		head, err := toml.Marshal(map[string]string{"url": i.URL, "work_dir": cmp.Or(Config{}.path(i.WorkDir), DefaultWorkDir+i.layout.Suffix)})
		if err != nil {
			return err
		}
		i.file.Append(string(head))
	}
	table, err := toml.Marshal(settings(anchored(agent)))
	if err != nil {
		return err
	}
	// A member's name is a bare key in TOML.
	i.file.Append(fmt.Sprintf("\n[agents.%s]\n%s", i.table, table))
	return i.saveToken(tokenFile)
}

// anchored makes paths absolute, since those in a file count from its directory and those on a command line do not.
func anchored(a Agent) Agent {
	var here Config
	if a.Role != "" && !role.BuiltIn(a.Role) {
		a.Role = here.path(a.Role)
	}
	if len(a.Command) > 0 && a.SSH == nil && strings.Contains(a.Command[0], "/") {
		a.Command = append([]string{here.path(a.Command[0])}, a.Command[1:]...)
	}
	a.SandboxWrite, a.SandboxRead, a.SandboxHide = here.paths(a.SandboxWrite), here.paths(a.SandboxRead), here.paths(a.SandboxHide)
	return a
}

// settings returns what is set in an agent, as a value whose tables are written inline.
func settings(a Agent) any {
	var fields []reflect.StructField
	var values []reflect.Value
	for field, value := range reflect.ValueOf(a).Fields() {
		if value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 || field.Tag.Get("toml") == "-" {
			continue
		}
		if duration, ok := value.Interface().(Duration); ok {
			value = reflect.ValueOf(duration.String())
		}
		tag := reflect.StructTag(`toml:"` + field.Tag.Get("toml") + `,inline"`)
		fields, values = append(fields, reflect.StructField{Name: field.Name, Type: value.Type(), Tag: tag}), append(values, value)
	}
	set := reflect.New(reflect.StructOf(fields)).Elem()
	for at, value := range values {
		set.Field(at).Set(value)
	}
	return set.Interface()
}

// keepVariables saves the agent's keys, which are in this shell now and will not be in the service.
func (i *installer) keepVariables(a Agent) error {
	names := slices.Clone(a.PassEnv)
	if a.GitTokenEnv != "" {
		names = append(names, a.GitTokenEnv, a.GitTokenEnv+"_FILE")
	}
	for _, name := range names {
		if differs, err := i.env.Keep(name); err != nil {
			return fmt.Errorf("pass_env or git_token_env: %w", err)
		} else if differs {
			i.Say("%s keeps the value that it has in %s, and not this shell's.", name, i.env.Path)
		} else if i.env.Get(name) == "" && slices.Contains(a.PassEnv, name) {
			i.Say("%s is not set, so the agent will not get it. You can add it to %s.", name, i.env.Path)
		}
	}
	return i.env.Apply()
}
