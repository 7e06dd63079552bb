package apitools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/api/mcp/apitools"
)

func TestANameFitsAfterTheClientsPrefix(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		id := rapid.StringMatching(`x([A-Z]?[a-z0-9]{0,30}[_-]{0,2}){1,12}`).Draw(rt, "id")
		server := rapid.StringMatching(`[a-z]{1,33}`).Draw(rt, "server")
		doc := describe(t, "3.0.3", "{/p: {get: {operationId: "+id+"}, put: {operationId: "+id+"2}}}")
		catalog := apitools.Build(doc, apitools.Options{Server: server})
		require.Len(rt, namesByOperation(t, catalog), 2)
		require.Empty(rt, catalog.Warnings(server))
		for _, tool := range catalog.Tools {
			require.LessOrEqual(rt, len("mcp__"+server+"__"+tool.Definition.Name), 64)
			require.LessOrEqual(rt, len(tool.Definition.Name), 46)
		}
	})
	long := only(t, "{/p: {get: {operationId: actions/list-selected-repositories-enabled-github-actions-org}}}")
	assert.Regexp(t, `^actions_list-sele-repo.*-org_[0-9a-f]{6}$`, long.Definition.Name)
	assert.Equal(t, "actions_list-selected-repositories-enabled-github-actions-org", long.FullName)
	assert.Len(t, apitools.Catalog{}.Warnings(strings.Repeat("x", 34)), 1)
}

func TestADescriptionEndsWithItsOperationWithinWhatClientsShow(t *testing.T) {
	path := "/" + strings.Repeat("segment/", 20)
	described := only(t, "{"+path+": {get: {description: "+strings.Repeat("word ", 1000)+"}}}").Definition.Description
	assert.LessOrEqual(t, len(described), 2048)
	assert.True(t, strings.HasSuffix(described, "GET "+path))
}

func TestAListThatClientsCannotTakeIsWarnedOf(t *testing.T) {
	listOf := func(tools, prose int) apitools.Catalog {
		var paths []string
		for i := range tools {
			paths = append(paths, fmt.Sprintf("/v1/%c/n%d: {get: {description: x%s}}", "aab"[i%3], i, strings.Repeat("x", prose)))
		}
		return apitools.Build(describe(t, "3.0.3", "{"+strings.Join(paths, ", ")+"}"), apitools.Options{})
	}
	assert.Empty(t, listOf(127, 0).Warnings("api"))
	many := listOf(128, 0)
	require.Len(t, many.Warnings("api"), 1)
	assert.Contains(t, many.Warnings("api")[0].Detail, "129 tools")
	groups := many.Groups()
	require.Len(t, groups, 2)
	assert.Equal(t, []any{"/v1/a/**", 86}, []any{groups[0].Selector, groups[0].Tools})
	wordy := listOf(120, 1900).Warnings("api")
	require.Len(t, wordy, 1)
	assert.Regexp(t, `^The list is 2\d\d kB, or about 6\dk tokens`, wordy[0].Detail)
}

func TestSchemaDepthLeavesDeeperObjectsOpen(t *testing.T) {
	doc := describe(t, "3.0.3", takesNode+`    N0:
      type: object
      properties:
        self: {$ref: "#/components/schemas/N0"}
        spec: {type: object, description: Its settings., properties: {deep: {type: string}}}`)
	tool := apitools.Build(doc, apitools.Options{SchemaDepth: 1}).Tools[0]
	assert.JSONEq(t, `{"type": "object", "required": ["body"], "properties": {"body": {"$ref": "#/$defs/N0"}}, "$defs": {"N0": {
		"type": "object", "properties": {
			"self": {"$ref": "#/$defs/N0"}, "spec": {"type": "object", "description": "Its settings."}}}}}`, inputOf(tool))
}
