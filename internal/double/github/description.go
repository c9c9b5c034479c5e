package github

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/tidwall/gjson"
)

//go:embed description/*.json
var description embed.FS

var (
	restDescription    = sync.OnceValue(func() *openapi3.T { return load("rest.json") })
	webhookDescription = sync.OnceValue(func() *openapi3.T { return load("webhooks.json") })
)

// briefly keeps a whole schema and a whole value out of each error.
var briefly = []openapi3.SchemaValidationOption{openapi3.DisableSchemaErrorDetails()}

func load(name string) *openapi3.T {
	var document openapi3.T
	data, err := description.ReadFile("description/" + name)
	if err := errors.Join(err, json.Unmarshal(data, &document), openapi3.NewLoader().ResolveRefsIn(&document, nil)); err != nil {
		panic(err)
	}
	return &document
}

// operation is one of the description's, with the pattern of its path.
type operation struct {
	*routers.Route
	pattern *regexp.Regexp
}

// operations has the longest patterns first, since a branch's name may hold slashes and would swallow what follows it.
// The library's routers do not know GitHub's x-multi-segment.
var operations = sync.OnceValue(func() []operation {
	var all []operation
	for path, item := range restDescription().Paths.Map() {
		for method, described := range item.Operations() {
			pattern := path
			for _, parameter := range described.Parameters {
				name, segment := parameter.Value.Name, "[^/]+"
				if parameter.Value.Extensions["x-multi-segment"] == true {
					segment = ".+"
				}
				pattern = strings.Replace(pattern, "{"+name+"}", "(?P<"+name+">"+segment+")", 1)
			}
			route := &routers.Route{Spec: restDescription(), Path: path, PathItem: item, Method: method, Operation: described}
			all = append(all, operation{route, regexp.MustCompile("^" + pattern + "$")})
		}
	}
	slices.SortFunc(all, func(a, b operation) int { return cmp.Compare(len(b.Path), len(a.Path)) })
	return all
})

// checkRequest finds the operation for a path below the API's root, and holds the request against it.
func checkRequest(request *http.Request, path string, body []byte) (*openapi3filter.RequestValidationInput, error) {
	for _, candidate := range operations() {
		match := candidate.pattern.FindStringSubmatch(path)
		if match == nil || candidate.Method != request.Method {
			continue
		}
		input := &openapi3filter.RequestValidationInput{
			Request: request.Clone(request.Context()), Route: candidate.Route, PathParams: map[string]string{},
			Options: &openapi3filter.Options{SkipSettingDefaults: true, SchemaValidationOptions: briefly},
		}
		input.Request.Body = io.NopCloser(bytes.NewReader(body))
		for i, name := range candidate.pattern.SubexpNames()[1:] {
			input.PathParams[name], _ = url.PathUnescape(match[i+1])
		}
		return input, errors.Join(openapi3filter.ValidateRequest(request.Context(), input), checkNames(candidate.Operation, request.URL.Query(), body))
	}
	return nil, errors.New("the double has no such operation; if GitHub has it, add it to routes.go")
}

// checkNames is stricter than the description, because GitHub ignores a misspelt name in silence.
func checkNames(described *openapi3.Operation, query url.Values, body []byte) error {
	for name := range query {
		if described.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("the operation has no parameter %q", name)
		}
	}
	if fields := gjson.ParseBytes(body); fields.IsObject() && described.RequestBody != nil {
		known := described.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties
		for name := range fields.Map() {
			if len(known) > 0 && known[name] == nil {
				return fmt.Errorf("the operation has no field %q", name)
			}
		}
	}
	return nil
}

// generalStatuses are those that GitHub documents for the API as a whole, and leaves out of most operations.
var generalStatuses = []int{301, 307, 401, 403, 404, 410, 422, 429, 500, 502, 503, 504}

func checkReply(input *openapi3filter.RequestValidationInput, status int, header http.Header, body []byte) error {
	if input.Route.Operation.Responses.Status(status) == nil && slices.Contains(generalStatuses, status) {
		return checkJSON(restDescription().Components.Schemas["basic-error"], body)
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: status, Header: header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true, MultiError: true, SchemaValidationOptions: briefly},
	})
}

func checkPayload(name string, body []byte) error {
	name = strings.ReplaceAll(name, "_", "-")
	item := webhookDescription().Paths.Value("/" + name)
	if item == nil || !slices.Contains(webhooks, name) {
		return errors.New("the double has no such webhook; if GitHub has it, add it to routes.go")
	}
	return checkJSON(item.Post.RequestBody.Value.Content.Get("application/json").Schema, body)
}

func checkJSON(schema *openapi3.SchemaRef, body []byte) error {
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	return schema.Value.VisitJSON(value, openapi3.MultiErrors(), openapi3.DisableSchemaErrorDetails())
}

func (s *Server) violation(what string, err error) {
	s.t.Errorf("%s breaks GitHub's description: %v", what, err)
}
