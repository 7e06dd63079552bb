package apitools_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api/mcp/apitools"
	"earshot/internal/apispec/openapi"
)

var besideDescription = map[string]string{
	"/good.yaml":    "Id: {name: id, in: query, schema: {$ref: '#/Text'}}\nText: {type: string}\nLost: {$ref: '#/Gone'}\nOdd: {minimum: low}",
	"/torn.yaml":    "type: [",
	"/partial.yaml": "properties: {a: {$ref: none.yaml}}",
}

// catalogWith has a path under test at /p, beside a sound one that uses another file and a cycle.
func catalogWith(t *testing.T, version, item string) apitools.Catalog {
	t.Helper()
	doc, err := openapi.Load("/api.yaml", func(name string) ([]byte, error) {
		if text, ok := besideDescription[name]; ok {
			return []byte(text), nil
		}
		if name != "/api.yaml" {
			return nil, os.ErrNotExist
		}
		return []byte("openapi: " + version + "\npaths:\n  /p: " + item + `
  /sound/{a}:
    post:
      parameters: [{$ref: 'good.yaml#/Id'}, {$ref: '#/paths/~1sound~1%7Ba%7D/x-shared/0'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Tree'}, examples: {a: {$ref: '#/none'}}}}}
      responses: {200: {description: x, links: {next: {$ref: '#/none'}}}}
    x-shared: [{name: a, in: path, required: true, schema: {type: string}}]
components:
  schemas:
    Tree:
      properties: {$ref: {type: string}, items: {type: array, items: {$ref: '#/components/schemas/Tree'}}}
      discriminator: {propertyName: kind, mapping: {a: ./none.yaml}}
    Outer: {properties: {inner: {$ref: '#/components/schemas/Cat'}}}
    Loop: {$ref: '#/components/schemas/Loop'}
    Odd: {type: string, minLength: few}`), nil
	})
	require.NoError(t, err, item)
	return apitools.Build(doc, apitools.Options{})
}

func taking(schema string) string {
	return "{post: {operationId: make, requestBody: {content: {application/json: {schema: " + schema + "}}}}}"
}

func TestABrokenPartCostsOnlyTheOperationsThatNeedIt(t *testing.T) {
	const made = `^POST /p \(make\) is not served: `
	for item, want := range map[string]string{
		taking("{$ref: '#/components/schemas/Cat'}"):                   made + `the \$ref "#/components/schemas/Cat" \(api.yaml, line 3\) is broken: it leads nowhere$`,
		taking("{$ref: '#/components/schemas/Outer', description: x}"): made + `.*schemas/Cat" \(api.yaml, line 15\)`,
		taking("{$ref: '#/components/schemas/Loop'}"):                  made + ".*back to itself",
		taking("{$ref: '#/components/schemas/Odd'}"):                   made + "api.yaml is malformed: .*line 17.*few",
		taking("{$ref: Cat}"):                                          made + ".*does not exist",
		taking("{$ref: '#Cat'}"):                                       made + ".*leads nowhere",
		taking("{$ref: 'https://schemas.example/cat.yaml'}"):           made + ".*never fetched",
		taking("{$ref: torn.yaml}"):                                    made + `.*"torn.yaml"`,
		taking("{$ref: partial.yaml}"):                                 made + `.*"none.yaml" \(partial.yaml, line 1\)`,
		taking("{$ref: 'good.yaml#/Lost'}"):                            made + ".*leads nowhere",
		taking("{$ref: 'good.yaml#/Odd'}"):                             made + ".*low",
		taking("{maximum: high}"):                                      made + "api.yaml is malformed: .*line 3.*high",

		"{post: {operationId: make, requestBody: {$ref: '#/components/requestBodies/Cat'}}}": made + ".*leads nowhere",
		"{post: {operationId: make}, parameters: [{$ref: '#/components/parameters/Cat'}]}":   made + ".*leads nowhere",
		"{post: {operationId: make, parameters: [{$ref: '#/components/schemas/Tree'}]}}":     made + ".*must name one of the parameters",
		"{post: {operationId: make}, parameters: none}":                                      made + "api.yaml is malformed",
		"{$ref: paths/p.yaml}": `^/p is not served: the \$ref "paths/p.yaml"`,
	} {
		for _, version := range []string{"3.0.3", "3.1.0"} {
			catalog := catalogWith(t, version, item)
			require.Len(t, catalog.Tools, 1, item)
			assert.Equal(t, "/sound/{a}", catalog.Tools[0].Path)
			assert.Subset(t, resolved(t, catalog.Tools[0]).Schema().Required, []string{"a"})
			assert.Contains(t, inputOf(catalog.Tools[0]), `"id":{"type":"string"}`)
			require.Len(t, catalog.Notes, 1, item)
			assert.Regexp(t, want, catalog.Notes[0])
		}
	}
}

func TestAnOperationWithABrokenReplyIsServedUnchecked(t *testing.T) {
	for _, reply := range []string{
		"{$ref: '#/components/responses/Cat'}", "{content: {application/json: {schema: {$ref: '#/components/schemas/Outer'}}}}",
	} {
		catalog := catalogWith(t, "3.0.3", "{get: {responses: {200: "+reply+"}}}")
		assert.Len(t, catalog.Tools, 2)
		require.Len(t, catalog.Notes, 1)
		assert.Regexp(t, `^GET /p \(get_p\) is served, but its replies are not checked: the \$ref .*Cat`, catalog.Notes[0])
	}
}

func TestATupleIsServedInJSONSchemasOwnSpelling(t *testing.T) {
	for _, version := range []string{"3.0.3", "3.1.0"} {
		catalog := catalogWith(t, version, taking("{type: array, items: [{type: number}, {$ref: 'good.yaml#/Text'}], additionalItems: false}"))
		assert.Empty(t, catalog.Notes)
		require.Len(t, catalog.Tools, 2)
		assert.JSONEq(t, `{"type": "object", "properties": {"body": {
			"type": "array", "prefixItems": [{"type": "number"}, {"type": "string"}], "items": {"not": {}}}}}`, inputOf(catalog.Tools[0]))
	}
}
