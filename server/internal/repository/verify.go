package repository

import (
	"context"
	"strings"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
)

const maxBrokenText = 4000

// WhyBroken tells an author why the repository could not be cloned after the change between two commits, or returns "".
func WhyBroken(ctx context.Context, remote forge.Repository, from, to string) (string, error) {
	verifier, ok := remote.(forge.Verifier)
	if !ok {
		return "", nil
	}
	broken, err := verifier.Broken(ctx, from, to)
	if err != nil || len(broken) == 0 {
		return "", err
	}
	return call.Clip("With this change the repository could not be cloned.\n- "+strings.Join(broken, "\n- "), maxBrokenText), nil
}
