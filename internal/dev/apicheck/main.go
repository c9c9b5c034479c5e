// Command apicheck fails when an OpenAPI document would break a client that
// was written against an earlier one: apicheck BASELINE CURRENT.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: apicheck BASELINE CURRENT")
		os.Exit(2)
	}
	baseline, baselineErr := load(os.Args[1])
	current, currentErr := load(os.Args[2])
	if err := errors.Join(baselineErr, currentErr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	breaks := compare(baseline, current)
	for _, line := range breaks {
		fmt.Fprintln(os.Stderr, line)
	}
	if len(breaks) > 0 {
		fmt.Fprintf(os.Stderr, "%s breaks clients of %s. Add to the API instead of changing it.\n", os.Args[2], os.Args[1])
		os.Exit(1)
	}
}

func load(path string) (*document, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var doc document
	if err := json.Unmarshal(text, &doc); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(doc.Paths) == 0 {
		return nil, fmt.Errorf("%s describes no paths", path)
	}
	return &doc, nil
}
