package checkout_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner/internal/checkout"
)

func TestABranchThatVanishesDuringAFetchIsWaitedOut(t *testing.T) {
	const refusal = "fatal: remote error: upload-pack: not our ref "
	require.True(t, checkout.Unreachable(errors.New(refusal+strings.Repeat("0", 40))))
	require.False(t, checkout.Unreachable(errors.New(refusal+strings.Repeat("a1", 20))), "a commit that is not there will not come")
}
