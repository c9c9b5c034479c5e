package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed screenshots.mjs
var screenshotScript string

// takeScreenshots drives Chromium with the Playwright that the web application's tests use.
func takeScreenshots(ctx context.Context, link, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", screenshotScript)
	cmd.Dir, cmd.Stdout, cmd.Stderr = "web", os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "LINK="+link, "OUT="+dir, "FEATURE="+feature)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("screenshots need Chromium, `npm ci` in web/, and the repository's root as the working directory: %w", err)
	}
	return nil
}
