package words

import "uix.su/teamboard/api"

// Status is what the board calls a status.
func Status(status api.Status) Phrase { return New("status." + string(status)) }

// RunKind is what the board calls a kind of run.
func RunKind(kind api.RunKind) Phrase { return New("kind." + string(kind)) }
