package config

// Env is the settings that come from EARSHOT_* variables. They change only with a restart.
type Env struct {
	Listen        string
	MetricsListen string
	// PublicURL has no trailing slash.
	PublicURL   string
	DataDir     string
	ConfigPath  string
	DatabaseURL Secret
	AdminToken  Secret
	Temporal    TemporalEnv
	Slack       SlackEnv
	GitHub      GitHubEnv
	OIDC        OIDCEnv
	LLM         LLMEnv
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

// Secret is text that prints as a placeholder. Convert it to a string to use it.
type Secret string

func (Secret) String() string { return "[secret]" }

// GoString hides the secret from %#v.
func (s Secret) GoString() string { return s.String() }

// MarshalText hides the secret from JSON and structured logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
