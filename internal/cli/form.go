package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/spf13/cobra"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/jsonsize"
)

// form gathers an operation's input from arguments, flags and files.
type form struct {
	spec      *api.Spec
	fields    map[string]*field
	clearable []string

	document  string
	fromFiles []string
	cleared   []string
}

func newForm(cmd *cobra.Command, spec *api.Spec) *form {
	f := &form{spec: spec, fields: map[string]*field{}}
	f.addFields(cmd, spec.InputSchema(), nil)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(spec.Args) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return f.fields[hyphenate(spec.Args[len(args)])].complete(cmd, args, typed)
	}
	if spec.Write {
		cmd.Flags().StringVar(&f.document, "input", "", "Start from the JSON object in this `file`; - is standard input")
		cmd.Flags().StringArrayVar(&f.fromFiles, "from-file", nil, "Read a value from a file, as `field=file`; - is standard input")
	}
	if len(f.clearable) > 0 {
		slices.Sort(f.clearable)
		cmd.Flags().StringSliceVar(&f.cleared, "clear", nil, "Clear this `field`")
		_ = cmd.RegisterFlagCompletionFunc("clear", cobra.FixedCompletions(f.clearable, cobra.ShellCompDirectiveNoFileComp))
	}
	return f
}

// addFields makes a flag of each field, and also dotted flags of a nested object's.
func (f *form) addFields(cmd *cobra.Command, object *huma.Schema, parent []string) {
	for name, declared := range object.Properties {
		field := &field{path: append(slices.Clone(parent), name), schema: resolve(declared)}
		if declared.Nullable && f.spec.Write {
			f.clearable = append(f.clearable, field.name())
		}
		if len(field.schema.Properties) > 0 {
			f.addFields(cmd, field.schema, field.path)
		}
		f.fields[field.name()] = field
		usage := []string{strings.ReplaceAll(declared.Description, "`", "'"), strings.Join(choices(field.schema), " | ")}
		if parent == nil && slices.Contains(object.Required, name) && !slices.Contains(f.spec.Args, name) {
			usage = append(usage, "required")
		}
		flag := cmd.Flags().VarPF(field, field.name(), "", strings.Join(slices.DeleteFunc(usage, func(s string) bool { return s == "" }), "; "))
		if field.schema.Type == huma.TypeBoolean {
			flag.NoOptDefVal = "true"
		}
		flag.Hidden = parent == nil && slices.Contains(f.spec.Args, name)
		_ = cmd.RegisterFlagCompletionFunc(field.name(), field.complete) // It fails only for an unknown flag.
	}
}

func (f *form) read(stdin io.Reader, args []string) (map[string]any, error) {
	input, err := f.readDocument(stdin)
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		if err := f.set(f.spec.Args[i], arg); err != nil {
			return nil, err
		}
	}
	for _, pair := range f.fromFiles {
		name, path, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, envflag.Usagef("--from-file takes field=file, such as description=plan.md")
		}
		text, err := readText(stdin, path)
		if err != nil {
			return nil, err
		}
		if err := f.set(name, string(text)); err != nil {
			return nil, err
		}
	}
	// In this order an object comes before its fields, which override it.
	for _, name := range slices.Sorted(maps.Keys(f.fields)) {
		if field := f.fields[name]; field.given {
			setPath(input, field.path, field.value)
		}
	}
	if err := f.clear(input); err != nil {
		return nil, err
	}
	return input, f.checkRequired(input)
}

func (f *form) readDocument(stdin io.Reader) (map[string]any, error) {
	input := map[string]any{}
	if f.document == "" {
		return input, nil
	}
	text, err := readText(stdin, f.document)
	if err != nil {
		return nil, err
	}
	if err := jsonsize.Request.Check(text); err != nil {
		return nil, err
	}
	if !decodeJSON(text, &input) || input == nil {
		return nil, envflag.Usagef("--input: %s does not hold one JSON object in UTF-8", f.document)
	}
	return input, nil
}

func (f *form) set(name, text string) error {
	field := f.fields[hyphenate(name)]
	switch {
	case field == nil:
		return envflag.Usagef("there is no field %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(f.fields)), ", "))
	case field.given:
		return envflag.Usagef("%s is given twice", name)
	}
	if err := field.Set(text); err != nil {
		return envflag.Usagef("%s: %w", name, err)
	}
	return nil
}

func (f *form) clear(input map[string]any) error {
	for _, name := range f.cleared {
		name = hyphenate(name)
		if !slices.Contains(f.clearable, name) {
			return envflag.Usagef("%q cannot be cleared; these can: %s", name, strings.Join(f.clearable, ", "))
		}
		for other, field := range f.fields {
			if field.given && strings.HasPrefix(other+".", name+".") {
				return envflag.Usagef("%s is both given and cleared", name)
			}
		}
		setPath(input, strings.Split(strings.ReplaceAll(name, "-", "_"), "."), nil)
	}
	return nil
}

func (f *form) checkRequired(input map[string]any) error {
	var missing []string
	for _, name := range f.spec.InputSchema().Required {
		if _, given := input[name]; given {
			continue
		}
		if slices.Contains(f.spec.Args, name) {
			missing = append(missing, strings.ToUpper(name))
		} else {
			missing = append(missing, "--"+hyphenate(name))
		}
	}
	if missing != nil {
		return envflag.Usagef("missing %s", strings.Join(missing, ", "))
	}
	return nil
}

func setPath(object map[string]any, path []string, value any) {
	for _, name := range path[:len(path)-1] {
		inner, ok := object[name].(map[string]any)
		if !ok {
			inner = map[string]any{}
			object[name] = inner
		}
		object = inner
	}
	object[path[len(path)-1]] = value
}

// decodeJSON keeps numbers exact, and refuses what encoding/json would silently mend or ignore.
func decodeJSON(text []byte, into any) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return utf8.Valid(text) && json.Valid(text) && decoder.Decode(into) == nil
}

// maxInputBytes lies above the request limit, since a file's indentation is not sent.
const maxInputBytes = 4 * api.MaxRequestBytes

func readText(source io.Reader, path string) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(source, maxInputBytes+1))
	if len(text) > maxInputBytes {
		return nil, api.Errorf(api.CodeTooLarge, "a request holds at most 1 MiB; upload long content as a file")
	}
	return text, err
}
