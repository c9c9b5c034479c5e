package api

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// OpenAPI returns the OpenAPI 3.1 document of the HTTP interface, as JSON.
// Callers must not change the bytes.
var OpenAPI = sync.OnceValue(func() []byte {
	doc := huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{Title: "Team Board", Version: "1", Description: "Every operation is also a JSON-RPC 2.0 method " +
			"on the WebSocket at /api/v1/ws, which adds event.subscribe and run.watch."},
		Paths:    filePaths(),
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         Schemas(),
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	maps.Copy(doc.Paths, sessionPaths())
	maps.Copy(doc.Paths, intakePaths())
	maps.Copy(doc.Paths, releasePaths())
	for _, spec := range Operations() {
		if !spec.SocketOnly {
			doc.Paths["/api/v1/"+spec.Name] = spec.pathItem()
		}
	}
	data, err := json.MarshalIndent(&doc, "", " ")
	if err != nil {
		panic(err) // The document is made of declarations alone, and a test builds it.
	}
	return append(data, '\n')
})

func (s *Spec) pathItem() *huma.PathItem {
	noun, _, _ := strings.Cut(s.Name, ".")
	post := huma.Operation{
		OperationID: s.Name, Summary: s.Summary, Tags: []string{noun},
		Description: "Needs the level " + string(s.Level) + " or above.",
		Responses:   responses(jsonOf(s.Out)),
	}
	get := post
	post.RequestBody = &huma.RequestBody{Required: true, Content: jsonOf(s.In)}
	if s.Write {
		post.Parameters = []*huma.Param{{Name: "Idempotency-Key", In: "header", Schema: &huma.Schema{Type: huma.TypeString}}}
		return &huma.PathItem{Post: &post}
	}
	get.OperationID += ".query"
	input := s.InputSchema()
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		get.Parameters = append(get.Parameters, &huma.Param{
			Name: name, In: "query", Required: slices.Contains(input.Required, name), Schema: input.Properties[name]})
	}
	return &huma.PathItem{Post: &post, Get: &get}
}

// sessionPaths describes the socket, and the routes by which a browser signs in.
func sessionPaths() map[string]*huma.PathItem {
	tags := []string{"session"}
	signIn := func(id, summary string, in, out reflect.Type) *huma.PathItem {
		return &huma.PathItem{Post: &huma.Operation{
			OperationID: id, Summary: summary, Tags: tags, Security: []map[string][]string{{}},
			RequestBody: &huma.RequestBody{Required: true, Content: jsonOf(in)}, Responses: responses(jsonOf(out)),
		}}
	}
	member := reflect.TypeFor[Member]()
	notification := &huma.Schema{AnyOf: []*huma.Schema{reference(reflect.TypeFor[Event]()), reference(reflect.TypeFor[Activity]())}}
	return map[string]*huma.PathItem{
		RouteLink:    signIn("auth.link", "Look at a sign-in link", reflect.TypeFor[LinkInput](), reflect.TypeFor[LinkInfo]()),
		RouteWelcome: signIn("auth.welcome", "Use a sign-in link, and set a password", reflect.TypeFor[WelcomeInput](), member),
		RouteLogin:   signIn("auth.login", "Sign in with a password", reflect.TypeFor[LoginInput](), member),

		RouteMethods:    signIn("auth.methods", "Show the ways to sign in", reflect.TypeFor[Empty](), reflect.TypeFor[SignInMethods]()),
		RouteOIDCStart:  signIn("auth.oidc_start", "Begin to sign in through the provider", reflect.TypeFor[OIDCStartInput](), reflect.TypeFor[OIDCStart]()),
		RouteOIDCFinish: signIn("auth.oidc_finish", "Sign in with the provider's answer", reflect.TypeFor[OIDCFinishInput](), member),

		"/api/v1/ws": {Get: &huma.Operation{
			OperationID: "socket.open", Summary: "Open a WebSocket", Tags: tags,
			Responses: map[string]*huma.Response{"101": {
				Description: "JSON-RPC 2.0. The schema is that of a notification's params.",
				Content:     map[string]*huma.MediaType{"application/json": {Schema: notification}},
			}},
		}},
	}
}

// filePaths describes the routes that stream bytes, which are not operations.
func filePaths() map[string]*huma.PathItem {
	text := &huma.Schema{Type: huma.TypeString}
	content := map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	ranged := &huma.Param{Name: "Range", In: "header", Schema: text}
	download := responses(content)
	download["206"] = &huma.Response{Description: "The range that was asked for", Content: content}
	tags := []string{"file"}
	project := &huma.Param{Name: "project", In: "path", Required: true, Schema: text}
	return map[string]*huma.PathItem{
		"/api/v1/files/{project}/{path}": {
			Parameters: []*huma.Param{
				{Name: "project", In: "path", Required: true, Schema: text, Description: "A key, or - for an attachment in the team room"},
				{Name: "path", In: "path", Required: true, Schema: text, Description: "May hold slashes"},
			},
			Put: &huma.Operation{
				OperationID: "file.upload", Summary: "Store a new version of a file", Tags: tags,
				Parameters: []*huma.Param{{Name: "run", In: "query", Schema: text, Description: "Refuse unless this run is live and yours"},
					{Name: "attachment", In: "query", Schema: &huma.Schema{Type: huma.TypeBoolean},
						Description: "Keep it out of the project's folders"}},
				RequestBody: &huma.RequestBody{Required: true, Content: content},
				Responses:   responses(jsonOf(reflect.TypeFor[File]())),
			},
			Get: &huma.Operation{
				OperationID: "file.download", Summary: "Read a file", Tags: tags, Responses: download,
				Parameters: []*huma.Param{{Name: "version", In: "query", Schema: &huma.Schema{Type: huma.TypeInteger}}, ranged},
			},
		},
		"/api/v1/import/{project}": {
			Post: &huma.Operation{
				OperationID: "tasks.import", Summary: "Import tasks from CSV, TSV, Beads or an export", Tags: tags,
				Parameters: []*huma.Param{project, {Name: "dry_run", In: "query", Schema: &huma.Schema{Type: huma.TypeBoolean}},
					{Name: "encoding", In: "query", Schema: text, Description: "Of a file that is not Unicode"}},
				RequestBody: &huma.RequestBody{Required: true, Content: content},
				Responses:   responses(jsonOf(reflect.TypeFor[ImportReport]())),
			},
		},
		"/api/v1/export/{project}": {
			Get: &huma.Operation{
				OperationID: "tasks.export", Summary: "Export a project's tasks", Tags: tags, Responses: responses(content),
				Parameters: []*huma.Param{project,
					{Name: "format", In: "query", Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{FormatJSONL, FormatCSV}}}},
			},
		},
		"/api/v1/attachments/{id}": {
			Get: &huma.Operation{
				OperationID: "attachment.download", Summary: "Read one version of a file by its id", Tags: tags, Responses: download,
				Parameters: []*huma.Param{{Name: "id", In: "path", Required: true, Schema: text}, ranged},
			},
		},
	}
}

func responses(success map[string]*huma.MediaType) map[string]*huma.Response {
	return map[string]*huma.Response{
		"200": {Description: "Success", Content: success},
		"default": {Description: "A refusal", Content: map[string]*huma.MediaType{
			"application/problem+json": {Schema: reference(reflect.TypeFor[Error]())}}},
	}
}

func jsonOf(t reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/json": {Schema: reference(t)}}
}

func reference(t reflect.Type) *huma.Schema {
	return &huma.Schema{Ref: SchemaPrefix + schemaName(t, "")}
}
