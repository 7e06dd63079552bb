package config

// Env is the settings that come from EARSHOT_* variables. They change only with a restart.
type Env struct {
	Listen        string
	MetricsListen string
	// PublicURL has no trailing slash.
	PublicURL string
	DataDir   string
	// ModelDir holds the local model. If it is empty, the model comes from its hub.
	ModelDir    string
	ConfigPath  string
	DatabaseURL Secret
	AdminToken  Secret
	Temporal    TemporalEnv
	Slack       SlackEnv
	GitHub      GitHubEnv
	OIDC        OIDCEnv
	LLM         LLMEnv
	// PagerDutyURL is the base of the Events API, or empty for the usual one.
	PagerDutyURL string
}

// LLMEnv reaches a language model. With no URL, none is asked.
type LLMEnv struct {
	URL    string
	Model  string
	APIKey Secret
}

// SlackEnv reaches Slack. With no bot token, messages are previews.
type SlackEnv struct {
	BotToken      Secret
	Channel       string
	SigningSecret Secret
	AppToken      Secret
	APIURL        string
}

// GitHubEnv reaches GitHub. With neither a token nor an app, issues are previews.
type GitHubEnv struct {
	Token Secret
	AppID int64
	// AppKey is PEM text.
	AppKey        Secret
	Repo          string
	WebhookSecret Secret
	APIURL        string
}
