package config_test

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/config"
)

// keysOf lists the keys of a struct in the file, and with deep those of everything below it.
func keysOf(t reflect.Type, deep bool) []string {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for field := range t.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		named := name != "" && name != "-"
		if named {
			keys = append(keys, name)
		}
		if option == "inline" || named && deep {
			keys = append(keys, keysOf(field.Type, deep)...)
		}
	}
	return keys
}

var (
	yamlBlock   = regexp.MustCompile("(?s)```ya?ml\n(.*?)```")
	firstKey    = regexp.MustCompile(`(?m)^(\w+):`)
	openAPIFile = regexp.MustCompile(`openapi: "?[\w./-]+`)
)

func pages(t *testing.T) []string {
	t.Helper()
	manual, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	top, err := filepath.Glob("../../*.md")
	require.NoError(t, err)
	return append(manual, top...)
}

// An example is Earshot's if its first key is one of the file's, or of a workspace's.
func TestEveryExampleInTheManualLoads(t *testing.T) {
	workspaceKeys := slices.DeleteFunc(keysOf(reflect.TypeFor[config.Workspace](), false), func(key string) bool {
		return key == "name" || key == "openapi" // Other tools' files start with these too.
	})
	examples := 0
	for _, page := range pages(t) {
		for _, block := range yamlBlock.FindAllStringSubmatch(read(t, page), -1) {
			text, key := openAPIFile.ReplaceAllString(block[1], "openapi: openapi.yaml"), firstKey.FindStringSubmatch(block[1])
			switch {
			case key != nil && slices.Contains(workspaceKeys, key[1]):
				text = "workspaces:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
			case key == nil || !slices.Contains(keysOf(reflect.TypeFor[config.Config](), false), key[1]):
				continue
			}
			e := withFile(t, text)
			// Examples may name variables that hold their secrets.
			_, err := config.Load(func(name string) string {
				if strings.HasPrefix(name, "EARSHOT_") || strings.HasPrefix(name, "TEMPORAL_") {
					return e[name]
				}
				return cmp.Or(map[string]string{"HOOK_SECRET": hookSecret, "PAGERDUTY_KEY": "key"}[name], os.TempDir())
			})
			assert.NoError(t, err, "%s:\n%s", page, block[1])
			examples++
		}
	}
	assert.Positive(t, examples)
}

func TestExampleLoadsWithEveryLineSwitchedOn(t *testing.T) {
	_, body, _ := strings.Cut(config.Example, "\n\n")
	cfg := load(t, regexp.MustCompile(`(?m)^( *)# `).ReplaceAllString(body, "$1"))
	assert.Equal(t, []string{"C0ALERTS", "C0PAY", "C0ORDERS"}, cfg.Workspaces[0].Channels())
	assert.Len(t, cfg.Workspaces[0].Deployments, 2)
}

func TestManualNamesEveryKey(t *testing.T) {
	var manual string
	for _, page := range pages(t) {
		manual += read(t, page)
	}
	for _, key := range keysOf(reflect.TypeFor[config.Config](), true) {
		assert.True(t, regexp.MustCompile("[`.]"+key+"[`.:]").MatchString(manual), "no page describes the key %s", key)
	}
}
