// Command openapi writes the OpenAPI document to api/openapi.json, or to the
// file named by its argument. Run it from the root of the repository.
package main

import (
	"fmt"
	"os"

	"uix.su/teamboard/api"
)

func main() {
	path := "api/openapi.json"
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	if err := os.WriteFile(path, api.OpenAPI(), 0o644); err != nil {
		fmt.Fprintln(os.Stderr, "openapi:", err)
		os.Exit(1)
	}
}
