package slack_test

import (
	"os"
	"testing"

	"github.com/goccy/go-yaml"
	slackapi "github.com/slack-go/slack"
	"github.com/stretchr/testify/require"

	"earshot/integrations/slack"
)

func TestTheManifestAsksForExactlyTheScopesThatAreChecked(t *testing.T) {
	text, err := os.ReadFile("../../deploy/slack-manifest.yaml")
	require.NoError(t, err)
	var manifest slackapi.Manifest
	require.NoError(t, yaml.Unmarshal(text, &manifest))
	require.ElementsMatch(t, slack.Scopes, manifest.OAuthConfig.Scopes.Bot)
	require.True(t, manifest.Settings.Interactivity.IsEnabled)
}
