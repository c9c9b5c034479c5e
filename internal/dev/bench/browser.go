package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"uix.su/teamboard/api"
)

//go:embed browser.mjs
var browserScript string

// browser opens a board of 10,000 tasks and its feed of 100,000 events in Chromium, beside a board of 100.
func browser(ctx context.Context, l *lab) error {
	cmd := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", browserScript)
	cmd.Dir, cmd.Stderr, cmd.Env = "web", os.Stderr, append(os.Environ(), "ROUNDS="+strconv.Itoa(l.rounds))
	for variable, tasks := range map[string]int{"SMALL": 100, "LARGE": 10_000} {
		b, err := l.withHistory(ctx, tasks)
		if err != nil {
			return err
		}
		link, err := api.MemberLoginLink.Call(ctx, b.owner, api.MemberLoginLinkInput{Member: "owner"})
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, variable+"="+link.URL)
	}
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("drive Chromium, from the repository's root: %w", err)
	}
	var samples map[string]struct{ Times, Elements []float64 }
	if err := json.Unmarshal(out, &samples); err != nil {
		return err
	}
	small := quantile(samples["small board"].Times, 0.5)
	within("Open a board of 10,000 tasks, against one of 100", quantile(samples["large board"].Times, 0.5), small, 2, "ms")
	within("Open a feed of 100,000 events, against a board of 100", quantile(samples["large feed"].Times, 0.5), small, 2, "ms")
	under("Elements in either page after scrolling", quantile(append(samples["large board"].Elements, samples["large feed"].Elements...), 1), 3000, "elements")
	return nil
}
