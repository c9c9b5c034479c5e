package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"
)

// measure takes one sample.
type measure func() (float64, error)

// interleave takes every measurement once a round, so that the machine's drift
// falls on all alike, and returns the median of each.
func (l *lab) interleave(measures map[string]measure) (map[string]float64, error) {
	samples := map[string][]float64{}
	for range l.rounds {
		for _, name := range slices.Sorted(maps.Keys(measures)) {
			value, err := measures[name]()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			samples[name] = append(samples[name], value)
		}
	}
	medians := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		progress("%s: %.1f", name, samples[name])
		medians[name] = quantile(samples[name], 0.5)
	}
	return medians, nil
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[min(len(values)-1, int(q*float64(len(values))))]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, time.Now().Format(time.TimeOnly)+" "+format+"\n", args...)
}

func atLeast(work string, rate, baseline, ratio float64) {
	row(work, fmt.Sprintf("%.0f/s | %.0f/s | %.3f | at least %g", rate, baseline, rate/baseline, ratio), rate/baseline >= ratio)
}

func within(work string, value, baseline, ratio float64, unit string) {
	row(work, fmt.Sprintf("%s | at most %g", pair(value, baseline, unit), ratio), baseline > 0 && value/baseline <= ratio)
}

// beside prints a figure that has no target.
func beside(work string, value, baseline float64, unit string) {
	fmt.Printf("| %s | %s | | |\n", work, pair(value, baseline, unit))
}

func pair(value, baseline float64, unit string) string {
	digits := 0
	if unit == "ms" {
		digits = 1
	}
	return fmt.Sprintf("%.*f %s | %.*f %s | %.2f", digits, value, unit, digits, baseline, unit, value/baseline)
}

func under(work string, value, limit float64, unit string) {
	row(work, fmt.Sprintf("%.0f %s | | | at most %g %s", value, unit, limit, unit), value <= limit)
}

func row(work, cells string, met bool) {
	fmt.Printf("| %s | %s | %s |\n", work, cells, map[bool]string{true: "yes", false: "no"}[met])
}
