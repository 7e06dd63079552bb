package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

//go:embed LICENSE-gitleaks
var gitleaksLicence string

const (
	// sourceEnd is what gitleaks wants after a key in source code. In prose a comma or bracket follows as often.
	sourceEnd = `(?:[\x60'"\s;]|\\[nr]|$)`
	proseEnd  = `(?:\W|$)`
	// assignment is part of the rules that know a key by the name before it, which redact does for every name.
	assignment = `(?:[ \t\w.-]{0,20})`
)

// skipped are rules that span several words, that redact covers in another way, or that match hashes or method names.
var skipped = []string{
	"curl-auth-header", "curl-auth-user", "jwt", "private-key", "facebook-access-token", "microsoft-teams-webhook",
	"airtable-personnal-access-token", "openai-api-key", "sourcegraph-access-token", "vault-service-token",
	"sidekiq-sensitive-url", "slack-webhook-url",
}

// keywordOffsets is how far into its key a rule's keyword stands, where that is not at the start.
var keywordOffsets = map[string]int{
	"azure-ad-client-secret": 4, "hashicorp-tf-api-token": 15, "maxmind-license-key": 36,
}

type rule struct {
	ID, Regex, Path string
	Keywords        []string
}

// writeVendors writes the rules of gitleaks that know a key by its own form.
func writeVendors(out *bytes.Buffer) error {
	var config struct{ Rules []rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		return fmt.Errorf("read the rules of gitleaks: %w", err)
	}
	fmt.Fprintf(out, "/*\nThese rules are adapted from https://github.com/gitleaks/gitleaks.\n\n%s*/\n\n", gitleaksLicence)
	out.WriteString("var gitleaksRules = []vendorRule{\n")
	for _, r := range config.Rules {
		if r.Path != "" || strings.Contains(r.Regex, assignment) || slices.Contains(skipped, r.ID) {
			continue
		}
		fmt.Fprintf(out, "{keywords: %#v", r.Keywords)
		key, ended := strings.CutSuffix(r.Regex, sourceEnd)
		fmt.Fprintf(out, ", key: %#q", key)
		if ended {
			fmt.Fprintf(out, ", after: %#q", proseEnd)
		}
		if offset := keywordOffsets[r.ID]; offset > 0 {
			fmt.Fprintf(out, ", offset: %d", offset)
		}
		fmt.Fprintf(out, "}, // %s\n", r.ID)
	}
	out.WriteString("}\n")
	return nil
}
