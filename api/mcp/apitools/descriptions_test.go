package apitools_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/apitools"
	"earshot/internal/apispec/openapi"
)

// fromFiles builds the description /api.yaml, and returns its tools by name.
func fromFiles(t *testing.T, files map[string]string) (map[string]*apitools.Tool, []string) {
	t.Helper()
	doc, err := openapi.Load("/api.yaml", func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, os.ErrNotExist
	})
	require.NoError(t, err)
	catalog := apitools.Build(doc, apitools.Options{})
	return byName(catalog), catalog.Notes
}

func byName(catalog apitools.Catalog) map[string]*apitools.Tool {
	tools := map[string]*apitools.Tool{}
	for _, tool := range catalog.Tools {
		tools[tool.Definition.Name] = tool
	}
	return tools
}

func TestAReferenceIsFollowedWhereverItStands(t *testing.T) {
	for _, tags := range []string{"[]", "[{name: a, description: {$ref: 'prose.yaml#/intro'}}]"} {
		tools, notes := fromFiles(t, map[string]string{
			"/api.yaml": "openapi: 3.0.0\ntags: " + tags + `
paths:
  /pets: {post: {$ref: pets/create.yml}, put: {$ref: pets/lost.yml}}`,
			"/prose.yaml": "intro: Hello",
			"/pets/create.yml": `
operationId: create
requestBody: {required: true, content: {application/json: {schema: {$ref: models/pet.yml}}}}`,
			"/pets/models/pet.yml": "{type: object, properties: {name: {type: string}}}",
		})
		require.Contains(t, tools, "create")
		assert.JSONEq(t, `{"type": "object", "required": ["body"], "properties": {
			"body": {"type": "object", "properties": {"name": {"type": "string"}}}}}`, inputOf(tools["create"]))
		require.Len(t, notes, 1)
		assert.Regexp(t, `^PUT /pets \(put_pets\) is not served: the \$ref "pets/lost.yml" \(api.yaml, line 4\)`, notes[0])
	}

	tools, notes := fromFiles(t, map[string]string{
		"/api.yaml":     "openapi: 3.1.0\ninfo: {$ref: info.yaml}\npaths: {$ref: p/index.yaml}\ncomponents: {$ref: c.yaml}",
		"/info.yaml":    "title: T",
		"/c.yaml":       "schemas: {$ref: s/index.yaml}",
		"/s/index.yaml": "Pet: {properties: {$ref: '#/Members'}, required: {$ref: '#/Needed'}}\nMembers: {a: {enum: {$ref: e.json}}}\nNeeded: [a]",
		"/s/e.json":     `["x", {"$ref": "data"}]`,
		"/p/index.yaml": "/pets: {post: {$ref: 'ops.yaml#/make', operationId: make}}",
		"/p/make.md":    "Makes: a pet.",
		"/p/ops.yaml": `
make:
  description: {$ref: make.md}
  summary: {$ref: lost.md}
  parameters: {$ref: '#/paging'}
  requestBody: {content: {application/json: {$ref: '#/media'}}}
paging: [{name: page, in: query}]
media: {schema: {$ref: '../api.yaml#/components/schemas/Pet'}}`,
	})
	assert.Empty(t, notes)
	assert.Equal(t, "Makes: a pet.\n\nPOST /pets", tools["make"].Definition.Description)
	assert.JSONEq(t, `{"type": "object", "properties": {"page": {},
		"body": {"required": ["a"], "properties": {"a": {"enum": ["x", {"$ref": "data"}]}}}}}`, inputOf(tools["make"]))
}

func TestOneSpellingOfAReferenceMeansAnotherThingInEachFile(t *testing.T) {
	tools, _ := fromFiles(t, map[string]string{
		"/api.yaml":       "openapi: 3.0.0\npaths: {/p: " + taking("{$ref: a/model.yaml}") + "}",
		"/a/model.yaml":   "properties: {inner: {$ref: a/model.yaml}}",
		"/a/a/model.yaml": "type: integer",
	})
	assert.JSONEq(t, `{"type": "object", "properties": {"body": {"properties": {"inner": {"type": "integer"}}}}}`, inputOf(tools["make"]))
}

func TestABodyThatCannotBeToldIsNotServedAsNone(t *testing.T) {
	for _, body := range []string{"{required: true}", "{schema: {type: object}}", "{$ref: pet.yaml}"} {
		tools, notes := fromFiles(t, map[string]string{
			"/api.yaml": "openapi: 3.0.0\npaths: {/p: {post: {requestBody: " + body + "}}}", "/pet.yaml": "type: object",
		})
		assert.Empty(t, tools, body)
		assert.Equal(t, []string{
			"POST /p (post_p) is not served: api.yaml is malformed: line 2 must hold a body with content, under a media type",
		}, notes)
	}
}

func TestSwaggerIsServedAsItsServersExpect(t *testing.T) {
	files := map[string]string{"/more.yaml": "Note: {type: string, x-nullable: true}", "/api.yaml": `
swagger: 2.0
host: api.example:8443
basePath: /v2
schemes: [http, https]
securityDefinitions: {key: {type: apiKey, in: header, name: X-Key}}
parameters:
  ids: {name: ids, in: query, type: array, items: {type: integer}}
definitions:
  Pet: {type: object, required: [note], properties: {note: {$ref: 'more.yaml#/Note'}}}
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, type: integer, required: true}]
    get:
      operationId: find
      parameters:
        - $ref: '#/parameters/ids'
        - {name: each, in: query, type: array, collectionFormat: multi}
        - {name: piped, in: query, type: array, collectionFormat: pipes}
      responses: {200: {schema: {$ref: '#/definitions/Pet'}}}
    put:
      operationId: replace
      parameters: [{name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}]
    post:
      operationId: rename
      parameters: [{name: name, in: formData, type: string, required: true}, {name: tags, in: formData, type: array}]
  /upload: {post: {parameters: [{name: f, in: formData, type: file}]}}
  /tabs: {get: {parameters: [{name: t, in: query, type: array, collectionFormat: tsv}]}}
  /lost: {post: {parameters: [{name: b, in: body, schema: {$ref: '#/definitions/Cat'}}]}}`}
	doc, err := openapi.Load("/api.yaml", func(name string) ([]byte, error) { return []byte(files[name]), nil })
	require.NoError(t, err)
	assert.Equal(t, "https://api.example:8443/v2", doc.Servers[0].URL)
	assert.Contains(t, apitools.CredentialHeaders(doc, nil), "X-Key")

	tools, notes := fromFiles(t, files)
	target := targetOf(t, "", echo)
	assert.Equal(t, "/pets/1?ids=1,2&each=a&each=b&piped=a%7Cb",
		send(t, tools["find"], target, `{"id": 1, "ids": [1, 2], "each": ["a", "b"], "piped": ["a", "b"]}`, nil).URI)
	assert.EqualValues(t, "wrong_shape", tools["find"].Call(t.Context(), target, []byte(`{"id": 1}`), nil).Record.Outcome)
	assert.JSONEq(t, `{"type": "object", "required": ["id", "body"], "properties": {"id": {"type": "integer"},
		"body": {"type": "object", "required": ["note"], "properties": {"note": {"type": ["string", "null"]}}}}}`, inputOf(tools["replace"]))
	got := send(t, tools["replace"], target, `{"id": 1, "body": {"note": null}}`, nil)
	assert.Equal(t, []string{"application/json", `{"note":null}`}, []string{got.Header.Get("Content-Type"), got.Body})
	got = send(t, tools["rename"], target, `{"id": 1, "body": {"name": "a b", "tags": ["x", "y"]}}`, nil)
	assert.Equal(t, []string{"application/x-www-form-urlencoded", "name=a%20b&tags=x,y"}, []string{got.Header.Get("Content-Type"), got.Body})
	require.Len(t, notes, 3)
	for i, want := range []string{"/lost .*leads nowhere", `/tabs .*collectionFormat \("tsv"\)`, "/upload .*a file"} {
		assert.Regexp(t, want, notes[i])
	}
}

func TestASlipInASchemaDoesNotMakeItInvalid(t *testing.T) {
	for written, want := range map[string]string{
		"{type: int}":                             `{"type": "integer"}`,
		"{type: [String, str, null]}":             `{"type": ["string", "null"]}`,
		"{type: Double, multipleOf: 0}":           `{"type": "number"}`,
		"{type: file}":                            `{"type": "string", "format": "binary"}`,
		"{type: Money, description: A price.}":    `{"description": "A price.\n\nType: Money."}`,
		"{required: [a, b, a, 1]}":                `{"required": ["a", "b", "1"]}`,
		"{type: string, enum: [1.0, 2020-01-01]}": `{"type": "string", "enum": ["1.0", "2020-01-01"]}`,
		"{maxLength: 21000000.0, minItems: '1'}":  `{"maxLength": 21000000, "minItems": 1}`,
		`{pattern: '^[a-z\-]{2,}\d$'}`:            `{"pattern": "^[a-z\\-]{2,}\\d$"}`,
		`{pattern: '\A\p{Alpha}+\z'}`:             `{"description": "Must match the pattern \\A\\p{Alpha}+\\z"}`,
		`{pattern: '(?i)a'}`:                      `{"description": "Must match the pattern (?i)a"}`,
		`{pattern: '(unclosed'}`:                  `{"description": "Must match the pattern (unclosed"}`,

		"{patternProperties: {^x-: {}}, additionalProperties: false}":      `{"patternProperties": {"^x-": {}}, "additionalProperties": false}`,
		"{patternProperties: {'^(?!x)': {}}, additionalProperties: false}": `{}`,
	} {
		tool := only(t, "{/p: "+taking(written)+"}")
		resolved(t, tool)
		assert.JSONEq(t, `{"type": "object", "properties": {"body": `+want+`}}`, inputOf(tool), written)
	}
}

func TestAComposedSchemaIsReadAsThePlainOneIs(t *testing.T) {
	const parts = `
components:
  schemas:
    Id: {type: string, readOnly: true}
    Base:
      type: object
      additionalProperties: false
      properties: {id: {allOf: [{$ref: '#/components/schemas/Id'}]}, size: {type: integer, description: Old.}}
    Node: {allOf: [{$ref: '#/components/schemas/Base'}, {properties: {next: {allOf: [{$ref: '#/components/schemas/Node'}]}}}]}`
	const composed = `{allOf: [{$ref: '#/components/schemas/Base'}, {required: [id, size], properties: {
    size: {minimum: 1, description: New.}, note: {nullable: true, allOf: [{type: string}]}}}]}`
	tool := only(t, "{/p: {post: {requestBody: {content: {application/json: {schema: &s "+composed+"}}},"+
		" responses: {200: {content: {application/json: {schema: *s}}}}}}}"+parts)
	assert.JSONEq(t, `{"type": "object", "properties": {"body": {
		"type": "object", "additionalProperties": false, "required": ["size"], "properties": {
			"size": {"type": "integer", "minimum": 1, "description": "New."}, "note": {"type": ["string", "null"]}}}}}`, inputOf(tool))
	for reply, want := range map[string]string{`{"id": "a", "size": 2.0, "note": null}`: "ok", `{"id": "a", "size": 0}`: "wrong_shape"} {
		assert.EqualValues(t, want, tool.Call(t.Context(), answering(t, 200, "application/json", reply), nil, nil).Record.Outcome, reply)
	}

	recursive := resolved(t, only(t, "{/p: "+taking("{$ref: '#/components/schemas/Node'}")+"}"+parts))
	nested := func(size any) any {
		return map[string]any{"body": map[string]any{"next": map[string]any{"next": map[string]any{"size": size}}}}
	}
	assert.NoError(t, recursive.Validate(nested(1)))
	assert.Error(t, recursive.Validate(nested("one")))

	both := only(t, "{/p: "+taking("{allOf: [{maxLength: 9}, {maxLength: 3}]}")+"}")
	assert.Error(t, resolved(t, both).Validate(map[string]any{"body": "four"}), "parts that differ both hold")
}

func TestADiscriminatorPicksAmongSchemasInOtherFiles(t *testing.T) {
	tools, _ := fromFiles(t, map[string]string{
		"/api.yaml": `openapi: 3.0.0
paths: {/p: {get: {responses: {200: {content: {application/json: {schema: {
  oneOf: [{$ref: ./cat.yaml}, {$ref: '#/components/schemas/Dog'}],
  discriminator: {propertyName: kind, mapping: {cat: cat.yaml, dog: Dog}}}}}}}}}}
components: {schemas: {Dog: {required: [bark]}}}`,
		"/cat.yaml": "type: object",
	})
	for reply, want := range map[string]string{`{"kind": "cat", "bark": 1}`: "ok", `{"kind": "dog", "bark": 1}`: "ok", `{"kind": "dog"}`: "wrong_shape"} {
		assert.EqualValues(t, want, tools["get_p"].Call(t.Context(), answering(t, 200, "application/json", reply), nil, nil).Record.Outcome, reply)
	}
}
