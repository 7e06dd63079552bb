package openapi_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/apispec/openapi"
)

// save writes a description, with a pet.yaml beside it, in a folder whose name a URL would escape.
func save(t *testing.T, text string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my api #1 100%")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pet.yaml"), []byte("type: object\ntitle: Pet"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "api"), []byte(text), 0o600))
	return filepath.Join(dir, "api")
}

func TestLoad(t *testing.T) {
	const paths = `{"/": {"post": {"requestBody": {"content": {"*/*": {"schema": {"$ref": "#/components/schemas/Pet"}}}}}}}`
	for _, text := range []string{
		"openapi: 3.0.3\r\ncomponents:\r\n  schemas:\r\n    Pet: {title: Pet, nullable: true}\r\npaths: " + paths,
		"openapi: 3.1.0\ncomponents: {schemas: {Pet: {title: Pet, type: [object, 'null'], exclusiveMinimum: 1}}}\npaths: " + paths,
		"\ufeff" + `{"openapi": "3.1.0", "components": {"schemas": {"Pet": {"title": "\ud83d\udc15\/", "title": "Pet"}}},
			"paths": ` + paths + "}",
		"openapi: 3.0.3\ncomponents: {schemas: {Pet: {$ref: ./pet.yaml}}}\npaths: " + paths,
		"openapi: 3.0.3\nx-base: &base {title: Pet}\ncomponents: {schemas: {Pet: {<<: [*base], type: object}}}\npaths: " + paths,
	} {
		doc, err := openapi.Load(save(t, text), os.ReadFile)
		require.NoError(t, err, text)
		assert.Equal(t, "Pet", doc.Paths.Value("/").Post.RequestBody.Value.Content["*/*"].Schema.Value.Title)
	}
	doc, err := openapi.Load(save(t, "openapi: 3.1.0"), os.ReadFile)
	require.NoError(t, err)
	assert.Empty(t, openapi.Operations(doc))
}

func TestPlainSlipsDoNotCostTheWholeDescription(t *testing.T) {
	doc, err := openapi.Load(save(t, "\ufeff"+`openapi: 3.0
info: {title: 2048, version: 1.10}
servers: [{url: "https://a.example:{port}", variables: {port: {default: 8443, enum: [8443]}}}]
paths:
  /a:
    post:
      tags: [2024]
      parameters: [{name: id, in: query, required: true, schema: {type: integer, required: true, default: 5}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [version]
              default: {version: 2}
              properties:
                version: {type: integer, required: true}
                required: {$ref: ./pet.yaml}
                blank:
      responses:
        200:
        default: {description: 500}
`), os.ReadFile)
	require.NoError(t, err)
	assert.Equal(t, "1.10", doc.Info.Version)
	assert.Equal(t, "8443", doc.Servers[0].Variables["port"].Default)
	op := doc.Paths.Value("/a").Post
	assert.Equal(t, []string{"2024"}, op.Tags)
	assert.True(t, op.Parameters[0].Value.Required)
	assert.EqualValues(t, 5, op.Parameters[0].Value.Schema.Value.Default)
	assert.True(t, op.RequestBody.Value.Required)
	body := op.RequestBody.Value.Content["application/json"].Schema.Value
	assert.Equal(t, []string{"version"}, body.Required)
	assert.EqualValues(t, 2, body.Default.(map[string]any)["version"])
	assert.Equal(t, "Pet", body.Properties["required"].Value.Title)
	assert.Equal(t, 2, op.Responses.Len())
}

func TestAURLIsNeverFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	doc, err := openapi.Load(save(t, "openapi: 3.0.3\ncomponents: {securitySchemes: {key: {$ref: '"+server.URL+"/key.yaml'}}}"), os.ReadFile)
	require.NoError(t, err)
	lost := openapi.LostParts(doc)
	require.Len(t, lost, 1)
	assert.Regexp(t, "^the security scheme key .* never fetched", lost[0])
}

func TestLoadSaysWhyNot(t *testing.T) {
	for text, want := range map[string]string{
		"":               "not an OpenAPI 3 description",
		"name: other":    "not an OpenAPI 3 description",
		"swagger: '1.2'": "nor Swagger 2.0",
		"openapi: 3.0.3\npaths: {$ref: lost.yaml}": "lost.yaml",
		"openapi: 3.0.3\npaths: {/a: {}, /a: {}}":  "already defined",
		"openapi: [": "yaml",
		"openapi: 3.0.3\ncomponents: {schemas: {Pet: &pet {items: *pet}}}": "pet",
	} {
		_, err := openapi.Load(save(t, text), os.ReadFile)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestOperationsTakeTheNearestOwner(t *testing.T) {
	doc, err := openapi.Load(save(t, `
openapi: 3.1.0
x-owner: everyone
tags: [{name: pets, x-owner: tagged}]
paths:
  /a:
    x-source: [a.go, b.go]
    get: {operationId: getA, tags: [other, pets]}
    put: {x-owner: own, x-source: {unknown: shape}}
  /b:
    get: {}
  /c:
`), os.ReadFile)
	require.NoError(t, err)
	assert.Equal(t, []openapi.Operation{
		{Method: "GET", Path: "/a", ID: "getA", Owners: []string{"tagged"}, Sources: []string{"a.go", "b.go"}},
		{Method: "PUT", Path: "/a", Owners: []string{"own"}, Sources: []string{"a.go", "b.go"}},
		{Method: "GET", Path: "/b", Owners: []string{"everyone"}},
	}, openapi.Operations(doc))
}
