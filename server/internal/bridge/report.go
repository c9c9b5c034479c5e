package bridge

import (
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/bridge/bridgedb"
	"uix.su/teamboard/server/internal/call"
)

// No server posts a report or keeps a timer for it. Each renewal of the lease says when the latest one
// was due, and the one instance that holds the lease compares that with the place that it has saved.

func setReport(tx *call.Tx, row *bridgedb.Bridge, when api.Patch[api.ReportTime]) error {
	switch {
	case !when.Given:
	case !when.Has():
		row.Report = nil
	case row.Report == nil || *row.Report != when.Value:
		if _, err := zoneOf(tx, when.Value); err != nil || when.Value.Timezone == "Local" {
			return words.Invalid("report.timezone", "input.timezone", "zone", when.Value.Timezone)
		}
		row.Report, row.ReportFrom = &when.Value, tx.Now()
	}
	return nil
}

func zoneOf(tx *call.Tx, when api.ReportTime) (*time.Location, error) {
	if when.Timezone == "" {
		return tx.Pipeline.Settings.Timezone, nil
	}
	return time.LoadLocation(when.Timezone)
}

// reportDue returns the latest time at which the bridge was to post, or nil if there has been none.
func reportDue(tx *call.Tx, row bridgedb.Bridge) (*time.Time, error) {
	if row.Report == nil || row.Room == nil {
		return nil, nil
	}
	zone, err := zoneOf(tx, *row.Report)
	if err != nil {
		return nil, err
	}
	clock, err := time.Parse("15:04", row.Report.At)
	if due := lastShowing(clock, tx.Now().In(zone)); err == nil && due.After(row.ReportFrom) {
		return &due, nil
	}
	return nil, err
}

// lastShowing finds when the clocks last showed a time of day. Each date has exactly one such moment, even if the clocks change on it.
func lastShowing(clock, now time.Time) time.Time {
	for day := now.Day(); ; day-- {
		if at := time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), 0, 0, now.Location()); !at.After(now) {
			return at
		}
	}
}
