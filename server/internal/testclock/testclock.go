// Package testclock gives tests a clock that they move forward in place of waiting.
package testclock

import (
	"sync/atomic"
	"time"

	"uix.su/teamboard/server"
)

// Clock runs with real time, which is where its zero value starts.
type Clock struct{ lead atomic.Int64 }

// Use is the option that gives a server this clock.
func (c *Clock) Use(config *server.Config) { config.Clock = c.Now }

// Now is the clock's time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.lead.Load())) }

// Advance moves the clock forward.
func (c *Clock) Advance(d time.Duration) { c.lead.Add(int64(d)) }

// Set moves the clock to a moment, from which it runs on.
func (c *Clock) Set(moment time.Time) { c.lead.Store(int64(time.Until(moment))) }

// AtNoon is the option that keeps a test of budgets away from the real midnight.
func AtNoon(config *server.Config) {
	var c Clock
	c.Set(time.Now().Truncate(24 * time.Hour).Add(36 * time.Hour))
	config.Clock, config.Timezone = c.Now, time.UTC
}
