package repository

import (
	"context"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// maxBroken is how many faults an author is told of at once.
const maxBroken = 20

// WhyBroken tells an author why the repository could not be cloned after the change between two commits, or returns no phrase.
func WhyBroken(ctx context.Context, remote forge.Repository, from, to string) (words.Phrase, error) {
	verifier, ok := remote.(forge.Verifier)
	if !ok {
		return words.Phrase{}, nil
	}
	broken, err := verifier.Broken(ctx, from, to)
	if err != nil || len(broken) == 0 {
		return words.Phrase{}, err
	}
	var faults []words.Phrase
	for _, fault := range broken[:min(len(broken), maxBroken)] {
		faults = append(faults, words.From(fault.Wording, fault.Text))
	}
	return words.New("returned.broken", "faults", words.Join("\n- ", faults...)), nil
}
