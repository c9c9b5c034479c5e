package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/preset"
)

// Dialogue talks to whoever installs.
type Dialogue struct {
	out     io.Writer
	answers *bufio.Scanner
}

// NewDialogue asks nothing if in is nil. It then goes on only where there is one sensible answer.
func NewDialogue(in io.Reader, out io.Writer) *Dialogue {
	d := &Dialogue{out: out}
	if in != nil {
		d.answers = bufio.NewScanner(in)
	}
	return d
}

// Say prints a line.
func (d *Dialogue) Say(format string, args ...any) { fmt.Fprintf(d.out, format+"\n", args...) }

func (d *Dialogue) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(d.out, question)
	// A terminal's read cannot be interrupted, and Ctrl-C must still end the program.
	read := make(chan bool, 1)
	go func() { read <- d.answers.Scan() }()
	select {
	case ok := <-read:
		if ok {
			return strings.ToLower(strings.TrimSpace(d.answers.Text())), nil
		}
	case <-ctx.Done():
	}
	d.Say("")
	return "", words.Error("install.no_answer")
}

// Program returns the wanted preset if its program is installed, and otherwise offers those that are.
func (d *Dialogue) Program(ctx context.Context, wanted string) (string, error) {
	var found, lines []string
	for _, name := range preset.Names() {
		known, _ := preset.Lookup(name)
		if path, err := exec.LookPath(known.Command[0]); err == nil {
			found, lines = append(found, name), append(lines, fmt.Sprintf("  %d  %-10s %s", len(found)+1, name, path))
		}
	}
	if slices.Contains(found, wanted) {
		return wanted, nil
	}
	lack := "no agent program is on PATH. Install one, such as with: npm install -g opencode-ai"
	if known, err := preset.Lookup(wanted); err == nil {
		lack = fmt.Sprintf("%s is not on PATH. Install it with: %s", known.Command[0], known.Install)
	} else if wanted != "" {
		return "", err
	}
	switch {
	case len(found) == 0:
		return "", errors.New(lack)
	case d.answers == nil && wanted != "":
		return "", words.Error("install.or_other", "cause", lack, "names", strings.Join(found, ", "))
	case d.answers == nil && len(found) > 1:
		return "", words.Error("install.several", "names", strings.Join(found, ", "))
	case d.answers == nil:
		d.Say("The agent will use %s, the only agent program on PATH.", found[0])
		return found[0], nil
	case wanted != "":
		d.Say("%s", lack)
	}
	d.Say("These agent programs are installed:\n%s", strings.Join(lines, "\n"))
	return d.choose(ctx, found)
}

func (d *Dialogue) choose(ctx context.Context, names []string) (string, error) {
	for {
		answer, err := d.ask(ctx, "Which should the agent use? Ctrl-C stops. [1] ")
		if err != nil {
			return "", err
		}
		for i, name := range names {
			if answer == "" || answer == name || answer == strconv.Itoa(i+1) {
				return name, nil
			}
		}
	}
}

// Keys offers the variables that a preset's program would read if it were started from this shell. It never shows a value.
func (d *Dialogue) Keys(ctx context.Context, presetName string) (chosen []string, err error) {
	known, _ := preset.Lookup(presetName) // A program with no preset has none.
	for _, name := range known.Variables {
		if os.Getenv(name) == "" {
			continue
		}
		yes, err := d.confirm(ctx, name+" is set. Save it, and give it to the agent?")
		if err != nil {
			return nil, err
		} else if yes {
			chosen = append(chosen, name)
		}
	}
	return chosen, nil
}

func (d *Dialogue) confirm(ctx context.Context, question string) (bool, error) {
	if d.answers == nil {
		d.Say("%s Yes, since there is no terminal to ask on.", question)
		return true, nil
	}
	for {
		switch answer, err := d.ask(ctx, question+" [Y/n] "); {
		case err != nil, answer == "n", answer == "no":
			return false, err
		case answer == "", answer == "y", answer == "yes":
			return true, nil
		}
	}
}
