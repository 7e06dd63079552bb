package apitools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/apitools"
	"earshot/internal/apispec/openapi"
)

func namesByOperation(t *testing.T, catalog apitools.Catalog) map[string]string {
	t.Helper()
	names, seen := map[string]string{}, map[string]bool{"give_feedback": true}
	for _, tool := range catalog.Tools {
		name := tool.Definition.Name
		require.Regexp(t, `^[A-Za-z0-9_-]{1,64}$`, name)
		require.False(t, seen[name], name)
		seen[name], names[tool.Method+" "+tool.Path] = true, name
	}
	return names
}

func inputOf(tool *apitools.Tool) string {
	return string(tool.Definition.InputSchema.(json.RawMessage))
}

// resolved fails on a schema that breaks JSON Schema 2020-12, or has a reference that leads nowhere.
func resolved(t *testing.T, tool *apitools.Tool) *jsonschema.Resolved {
	t.Helper()
	var plain any
	require.NoError(t, json.Unmarshal([]byte(inputOf(tool)), &plain))
	require.NoError(t, metaSchema().Validate(plain), tool.Definition.Name)
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(inputOf(tool)), &schema))
	ready, err := schema.Resolve(nil)
	require.NoError(t, err, tool.Definition.Name)
	return ready
}

// metaSchema is built into the library.
var metaSchema = sync.OnceValue(func() *validator.Schema {
	return validator.NewCompiler().MustCompile("https://json-schema.org/draft/2020-12/schema")
})

func TestNamesAreUniqueAndOutliveOtherOperations(t *testing.T) {
	long := strings.Repeat("verylong", 10)
	paths := `/a: {get: {operationId: repos/get}, put: {operationId: list_x}, post: {operationId: give_feedback}},
  "/b/{id}": {get: {}, put: {operationId: ` + long + `1}, post: {operationId: ` + long + `2}, delete: {operationId: 删除}},
  /c: {get: {operationId: twin}, put: {operationId: twin}}`
	catalog := apitools.Build(describe(t, "3.0.3", "{"+paths+"}"), apitools.Options{})
	names := namesByOperation(t, catalog)
	require.Len(t, names, 9)
	assert.Subset(t, names, map[string]string{
		"GET /a": "repos_get", "POST /a": "upstream_give_feedback", "GET /b/{id}": "get_b_id", "DELETE /b/{id}": "delete_b_id",
	})
	assert.Contains(t, catalog.Notes, "POST /a is served as upstream_give_feedback: give_feedback is reserved")

	grown := describe(t, "3.0.3", "{/0: {get: {operationId: twin}, put: {operationId: list.x}}, "+paths+"}")
	assert.Subset(t, namesByOperation(t, apitools.Build(grown, apitools.Options{})), names)
	filtered := apitools.Build(grown, apitools.Options{Selects: func(_, _ string, op openapi.Operation, _ []string) bool {
		return op.Method == http.MethodGet && op.Path == "/c"
	}})
	assert.Equal(t, map[string]string{"GET /c": names["GET /c"]}, namesByOperation(t, filtered))
}

func TestWhatCannotBeServedIsListedWithItsReason(t *testing.T) {
	catalog := apitools.Build(describe(t, "3.0.3", `{
  /a: {post: {requestBody: {content: {multipart/form-data: {schema: {properties: {f: {type: array, items: {format: binary}}}}}}}}},
  /b: {get: {servers: [{url: "https://uploads.example"}]}, trace: {}},
  /c: {get: {parameters: [{name: p, in: header, style: deepObject}]}},
  /d/../e: {get: {}}}
servers: [{url: "https://api.example"}]`), apitools.Options{})
	assert.Empty(t, catalog.Tools)
	assert.Equal(t, []string{
		"POST /a (post_a) is not served: its body is a file or binary data (multipart/form-data)",
		"GET /b (get_b) is not served: it names a server of its own",
		"TRACE /b (trace_b) is not served: the gateway does not send TRACE",
		`GET /c (get_c) is not served: parameter "p" has a location ("header") or style ("deepObject") that the gateway cannot write`,
		"GET /d/../e (get_d_e) is not served: its path must start with / and hold no query and no dot segment",
	}, catalog.Notes)
}

func TestAServerNamedWithAnotherSchemeIsTheSameServer(t *testing.T) {
	tool := only(t, "{/p: {get: {servers: [{url: 'https://api.example/'}]}}}\nservers: [{url: //api.example}]")
	assert.Equal(t, "get_p", tool.FullName)
}

func TestHintsFollowTheMethod(t *testing.T) {
	for method, want := range map[string][3]bool{"get": {true, false, true}, "post": {false, true, false}, "delete": {false, true, true}} {
		hints := only(t, "{/p: {"+method+": {}}}").Definition.Annotations
		assert.Equal(t, want, [3]bool{hints.ReadOnlyHint, *hints.DestructiveHint, hints.IdempotentHint}, method)
	}
}

const takesNode = `{/p: {post: {requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/N0"}}}}}}}
components:
  schemas:
`

func TestACycleBecomesADefinitionInJSONSchemasOwnSpelling(t *testing.T) {
	tool := only(t, takesNode+`    N0:
      type: object
      required: [id, size]
      properties:
        id: {type: string, readOnly: true}
        size: {type: integer, nullable: true, minimum: 0, exclusiveMinimum: true}
        children: {type: array, items: {$ref: "#/components/schemas/N0"}}`)
	assert.JSONEq(t, `{"type": "object", "required": ["body"], "properties": {"body": {"$ref": "#/$defs/N0"}}, "$defs": {"N0": {
		"type": "object", "required": ["size"], "properties": {
			"size": {"type": ["integer", "null"], "exclusiveMinimum": 0},
			"children": {"type": "array", "items": {"$ref": "#/$defs/N0"}}}}}}`, inputOf(tool))
}

func TestATangleOfReferencesGivesASchemaOfBoundedSize(t *testing.T) {
	for _, nodes := range []int{40, 4000} {
		var schemas strings.Builder
		for i := range nodes {
			fmt.Fprintf(&schemas, "    N%d: {type: object, properties: {a: {$ref: '#/components/schemas/N%d'}, b: {$ref: '#/components/schemas/N%d'}}}\n",
				i, (2*i+1)%nodes, (2*i+2)%nodes)
		}
		tool := only(t, takesNode+schemas.String())
		assert.Less(t, len(inputOf(tool)), 150*min(nodes, 1500))
		assert.Error(t, resolved(t, tool).Validate(map[string]any{"body": map[string]any{"a": map[string]any{"b": 1}}}))
	}
}
