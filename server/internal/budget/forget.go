package budget

import (
	"context"
	"time"

	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
)

// ForgetOrigins removes some of the origins that began before a time, and reports whether there were any.
// One that open work still counts against stays, since its limits would otherwise start again.
func ForgetOrigins(ctx context.Context, tx *call.Tx, before time.Time, batch int) (bool, error) {
	removed, err := budgetdb.New(tx).OriginForget(ctx, before, batch)
	return removed > 0, err
}
