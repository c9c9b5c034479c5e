package api_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestOpenAPIDescribesEveryHTTPOperation(t *testing.T) {
	var doc struct {
		Paths      map[string]map[string]any
		Components struct{ Schemas map[string]any }
	}
	require.NoError(t, json.Unmarshal(api.OpenAPI(), &doc))
	for _, spec := range api.Operations() {
		methods := doc.Paths["/api/v1/"+spec.Name]
		require.Equal(t, !spec.SocketOnly, methods["post"] != nil, spec.Name)
		require.Equal(t, !spec.SocketOnly && !spec.Write, methods["get"] != nil, spec.Name)
	}
	for _, ref := range regexp.MustCompile(api.SchemaPrefix+`([^"]*)`).FindAllSubmatch(api.OpenAPI(), -1) {
		require.Contains(t, doc.Components.Schemas, string(ref[1]))
	}
}
