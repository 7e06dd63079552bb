package config

import (
	"time"

	"earshot/internal/domain"
)

// Default returns the configuration of an installation that sets nothing.
func Default() *Config {
	return &Config{
		Env: Env{
			Listen:    "127.0.0.1:8080",
			PublicURL: "http://127.0.0.1:8080",
			Temporal:  TemporalEnv{Namespace: "default"},
		},
		Limits: Limits{
			Budget: Budget{SubmissionsPerHour: 100, ObservationsPerHour: 300},
			Tokens: Budget{SubmissionsPerHour: 10_000, ObservationsPerHour: 30_000},
		},
		RetentionDays: 90,
		OIDC:          OIDC{GroupsClaim: "groups"},
		Discovery: Discovery{
			SchemaVersion: "1.1",
			Name:          "Earshot",
			Description:   "Report a broken, confusing or missing part of this API, and poll the receipt for what became of it.",
		},
		EvidenceTimeout: 72 * time.Hour,
		Publishing: Publishing{
			SlackInterval:          time.Second,
			GitHubInterval:         time.Second,
			GitHubWritesPerHour:    400,
			SlackEditInterval:      time.Minute,
			GitHubEditInterval:     10 * time.Minute,
			Timeout:                10 * time.Second,
			Settle:                 15 * time.Second,
			SourceAlertsPerHour:    5,
			SourceIssuesPerHour:    5,
			SourceEditsPerHour:     20,
			AnonymousIssuesPerHour: 50,
			PagesPerHour:           20,
			StormAlerts:            10,
			StormWindow:            time.Minute,
			StormQuiet:             2 * time.Minute,
			GitHubPoll:             time.Minute,
		},
		LanguageModel: LanguageModel{CallsPerDay: 5000, SourceCallsPerDay: 250},
		Platform:      Workspace{Name: domain.PlatformWorkspace},
		Workspaces:    []Workspace{{Name: domain.DefaultWorkspace}},
	}
}
