package github

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"
)

// Fault is an error with which one operation answers one account.
type Fault struct {
	// Operation is the id in the description, such as "pulls/merge".
	Operation string
	Status    int
	Message   string
	// Done has the operation take effect all the same, as when a gateway gives up waiting.
	Done bool
	// Lasting keeps the fault after its first request.
	Lasting bool
}

// Fail sets a fault for the account's next call of an operation.
func (a *Account) Fail(fault Fault) {
	a.server.t.Helper()
	require.NotNil(a.server.t, routes[fault.Operation].serve, "the double has no operation %q", fault.Operation)
	defer a.server.lock()()
	a.faults = append(a.faults, &fault)
}

// Forbid refuses operations for good, as GitHub does when a fine-grained token lacks their permission.
func (a *Account) Forbid(operations ...string) {
	a.server.t.Helper()
	for _, operation := range operations {
		a.Fail(Fault{Operation: operation, Status: http.StatusForbidden, Message: "Resource not accessible by personal access token", Lasting: true})
	}
}

// Heal removes the account's faults.
func (a *Account) Heal() {
	defer a.server.lock()()
	a.faults = nil
}

func (c *call) withFaults(serve func() reply) reply {
	i := slices.IndexFunc(c.account.faults, func(f *Fault) bool { return f.Operation == c.operation })
	if i < 0 {
		return serve()
	}
	fault := c.account.faults[i]
	if !fault.Lasting {
		c.account.faults = slices.Delete(c.account.faults, i, i+1)
	}
	if fault.Done {
		serve()
	}
	return refuse(fault.Status, cmp.Or(fault.Message, http.StatusText(fault.Status)))
}
