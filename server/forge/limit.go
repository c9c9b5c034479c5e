package forge

import "errors"

// ErrRateLimited is found by errors.Is in the error of a call that a host's rate limit has kept from being made.
// That error says until when. It ends by itself, so nobody is called for it.
var ErrRateLimited = errors.New("the forge's rate limit is reached")
