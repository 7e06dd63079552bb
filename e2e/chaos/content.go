package main

import (
	"fmt"
	"math/rand/v2"

	"earshot/e2e/rig"
)

const (
	// ownPrefix starts the API owner's own keys, which no built-in rule knows.
	ownPrefix = "acmeown"
	// canary is harmless and in every report. It shows that a search reaches agents' text, which Temporal and the logs must not hold.
	canary = "quokkaphrase"
)

// secret is a value, and the words around it as an agent would paste them.
type secret struct {
	kind, form, value string
	length            int
}

type secrets []secret

func newSecrets(seed uint64) secrets {
	all := secrets{
		{kind: "GitHub token", form: "used ghp_%s", length: 36},
		{kind: "bearer token", form: "sent Authorization: Bearer %s", length: 36},
		{kind: "password in a URL", form: "saw postgres://app:%s@db.example/main", length: 36},
		{kind: "e-mail address", form: "for %s@customer.example", length: 36},
		// Any longer, and it would be redacted for looking random.
		{kind: "owner's own key", form: "with " + ownPrefix + "%s", length: 8},
	}
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(seed, seed))
	for i := range all {
		for range all[i].length {
			all[i].value += string(alphabet[random.IntN(len(alphabet))])
		}
	}
	return all
}

// leak returns the nth secret in its words, going round.
func (all secrets) leak(n int) string {
	s := all[n%len(all)]
	return fmt.Sprintf(s.form, s.value)
}

// reportOf describes a bug well enough to earn it an issue. Its reports are all the same, so any matcher must group them.
func reportOf(bug int, critical bool, leak string) rig.Report {
	// The first words of the series could be hexadecimal ids.
	word := rig.Word(bug) + "s"
	path := "/v1/" + areas[bug%len(areas)] + "/" + word
	log := rig.Evidence{Type: "log_excerpt", Content: canary + " " + leak}
	if !critical {
		return rig.NewReport("GET "+path, "Listing "+word+" ignores the "+word+"_limit parameter",
			fmt.Sprintf("Expected 10 items with %s_limit=10, as the docs say. Got 200 OK with all 250 items instead. I %s", word, leak),
			rig.Evidence{Type: "http_summary", Content: fmt.Sprintf(`GET %s?%s_limit=10 -> 200 {"count": 250}`, path, word)}, log)
	}
	r := rig.NewReport("POST "+path, "Creating "+word+" returns 500",
		fmt.Sprintf("Expected 201 with the new %s. Got 500 with %[1]s_failed on every try. I %s", word, leak),
		rig.Evidence{Type: "http_summary", Content: fmt.Sprintf(`POST %s -> 500 {"error": "%s_failed"}`, path, word)}, log)
	r.Signal.Severity = "critical"
	return r
}

type observation struct {
	Surface string `json:"surface"`
	Domain  string `json:"domain"`
	Vendor  string `json:"agent_vendor"`
	Product string `json:"agent_product"`
	Summary string `json:"summary"`
}

func observationOf(r rig.Report) observation {
	return observation{r.Subject.Surface, r.Subject.Domain, r.Reporter.Vendor, r.Reporter.Product, r.Content.Title + ". " + r.Content.Summary}
}
