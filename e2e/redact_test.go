package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKindOfSensitiveTextIsRedactedBeforeItIsStored(t *testing.T) {
	samples := []struct{ format, value string }{
		{"\x1b[31mpassword\x1b[0m=%s", "Vel0city-kite"},
		{`{"loc":["body","password"],"input":"%s"}`, "Pl0ver-ink"},
		{"- name: DB_PASSWORD\n  value: %s", "harbor-Finch-3"},
		{"login,password\nops,%s", "pebbleford"},
		{"Invalid API key provided: %s", "dk_82hf0Qk2LmZ"},
		{"https://cdn.example/a?Expires=1924992000&Signature=%s", "Kq2x9Lm0PzVb71TtRw"},
		{"Your verification code is %s", "482 913"},
		{"paid to %s", "DE89370400440532013000"},
		{"call +%s", "44 7700 900417"},
		{"applicant %s", "512-44-0193"},
		{`{"dob":"%s"}`, "1984-03-22"},
		{`{"customer":{"name":"%s"}}`, "Odile Varnier"},
		{`{"street":"%s"}`, "Lindenweg 4a"},
	}
	w := newWorld(t, setup{})
	report := critical(1)
	for _, sample := range samples {
		report.Content.Summary += "\n\n" + fmt.Sprintf(sample.format, sample.value)
	}
	const last = "req_7f3a9c2e41d8"
	report.Content.Summary += "\n\n" + last
	w.file(report)
	w.alerts(1)
	assert.Contains(t, w.issues(1)[0].Body, last, "the issue holds the whole summary")
	assert.Contains(t, w.dump(), last, "so does Postgres")

	everywhere := w.published() + w.Output() + w.dump()
	for _, sample := range samples {
		assert.NotContains(t, everywhere, sample.value)
	}
}
