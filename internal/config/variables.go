package config

import (
	"cmp"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"earshot/internal/domain"
)

// get reads a variable, and notes that it is one of Earshot's.
func (l *loader) get(name string) string {
	l.cfg.variables = append(l.cfg.variables, name)
	value := strings.TrimSpace(l.getenv(name))
	if err := CheckUnquoted(value); err != nil {
		l.fault(name, "%v", err)
	}
	return value
}

var quoted = regexp.MustCompile(`(?s)^["'“‘].*["'”’]$`)

// CheckUnquoted refuses a variable's value that has kept the quotation marks of the file that it came from.
func CheckUnquoted(value string) error {
	if quoted.MatchString(strings.TrimSpace(value)) {
		return errors.New("has quotes around its value: remove them, " +
			"since docker --env-file and some other tools pass quotes on as part of it")
	}
	return nil
}

func (l *loader) readEnv() {
	env := &l.cfg.Env
	env.Listen = cmp.Or(l.address("EARSHOT_LISTEN"), env.Listen)
	env.MetricsListen = l.address("EARSHOT_METRICS_LISTEN")
	if env.MetricsListen == env.Listen && !strings.HasSuffix(env.Listen, ":0") {
		l.fault("EARSHOT_METRICS_LISTEN", "must differ from EARSHOT_LISTEN")
	}
	env.PublicURL = strings.TrimRight(cmp.Or(l.baseURL("EARSHOT_PUBLIC_URL"), URLOf(env.Listen)), "/")
	env.DataDir = l.absolute("EARSHOT_DATA_DIR", l.get("EARSHOT_DATA_DIR"))
	if env.DataDir == "" {
		env.DataDir = l.stateDir()
	}
	env.ModelDir = l.absolute("EARSHOT_MODEL_DIR", l.get("EARSHOT_MODEL_DIR"))
	env.ConfigPath = l.absolute("EARSHOT_CONFIG", l.get("EARSHOT_CONFIG"))
	env.DatabaseURL = Secret(l.get("EARSHOT_DATABASE_URL"))
	env.AdminToken = Secret(l.get("EARSHOT_ADMIN_TOKEN"))
	l.readTemporal(&env.Temporal)
	l.readSlack(&env.Slack)
	l.readGitHub(&env.GitHub)
	l.readOIDC(&env.OIDC)
	l.readLLM(&env.LLM)
	env.PagerDutyURL = l.baseURL("EARSHOT_PAGERDUTY_API_URL")
}

func (l *loader) readLLM(llm *LLMEnv) {
	llm.URL = l.baseURL("EARSHOT_LLM_URL")
	llm.Model = l.get("EARSHOT_LLM_MODEL")
	llm.APIKey = Secret(l.get("EARSHOT_LLM_API_KEY"))
	l.needs("EARSHOT_LLM_URL", "EARSHOT_LLM_MODEL")
	l.needs("EARSHOT_LLM_MODEL", "EARSHOT_LLM_URL")
}

func (l *loader) readSlack(s *SlackEnv) {
	s.BotToken = Secret(l.get("EARSHOT_SLACK_BOT_TOKEN"))
	s.Channel = l.get("EARSHOT_SLACK_CHANNEL")
	s.SigningSecret = Secret(l.get("EARSHOT_SLACK_SIGNING_SECRET"))
	s.AppToken = Secret(l.get("EARSHOT_SLACK_APP_TOKEN"))
	s.APIURL = l.baseURL("EARSHOT_SLACK_API_URL")
	l.checkChannel("EARSHOT_SLACK_CHANNEL", s.Channel)
	if strings.HasPrefix(string(s.BotToken), "xapp-") {
		l.fault("EARSHOT_SLACK_BOT_TOKEN", "holds an app-level token (xapp-…), which belongs in EARSHOT_SLACK_APP_TOKEN")
	}
	if strings.HasPrefix(string(s.AppToken), "xoxb-") {
		l.fault("EARSHOT_SLACK_APP_TOKEN", "holds a bot token (xoxb-…), which belongs in EARSHOT_SLACK_BOT_TOKEN")
	}
}

func (l *loader) readGitHub(g *GitHubEnv) {
	g.Token = Secret(l.get("EARSHOT_GITHUB_TOKEN"))
	g.AppKey = Secret(l.pem("EARSHOT_GITHUB_APP_KEY"))
	g.Repo = l.checkRepo("EARSHOT_GITHUB_REPO", l.get("EARSHOT_GITHUB_REPO"))
	g.WebhookSecret = Secret(l.get("EARSHOT_GITHUB_WEBHOOK_SECRET"))
	g.APIURL = l.baseURL("EARSHOT_GITHUB_API_URL")
	if id := l.get("EARSHOT_GITHUB_APP_ID"); id != "" {
		var err error
		if g.AppID, err = strconv.ParseInt(id, 10, 64); err != nil || g.AppID <= 0 {
			l.fault("EARSHOT_GITHUB_APP_ID", "must be the app's numeric id, not its client id or name")
		}
		if g.Token != "" {
			l.fault("EARSHOT_GITHUB_TOKEN", "and EARSHOT_GITHUB_APP_ID are both set: keep one")
		}
	}
	l.needs("EARSHOT_GITHUB_APP_ID", "EARSHOT_GITHUB_APP_KEY")
	l.needs("EARSHOT_GITHUB_APP_KEY", "EARSHOT_GITHUB_APP_ID")
}

func (l *loader) needs(name, other string) {
	if l.get(name) != "" && l.get(other) == "" {
		l.fault(other, "must be set, since %s is", name)
	}
}

func (l *loader) address(name string) string { return l.checkAddress(name, l.get(name)) }

func (l *loader) checkAddress(name, address string) string {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if address != "" && err != nil {
		l.fault(name, "must be a host and a port with no scheme, such as 127.0.0.1:8080")
	}
	return address
}

func (l *loader) baseURL(name string) string {
	base := l.get(name)
	if base != "" {
		l.checkURL(name, base)
	}
	if strings.ContainsAny(base, "?#") {
		l.fault(name, "must be a base URL, with no ? or #")
	}
	return base
}

func (l *loader) checkURL(key, text string) {
	if u, ok := domain.WebURL(text); !ok || u.Hostname() == "" {
		l.fault(key, "must be a URL that starts with http:// or https://")
	}
}

// pem returns the PEM text that a variable holds or names the file of.
func (l *loader) pem(name string) string { return l.readPEM(name, l.get(name)) }

func (l *loader) readPEM(name, text string) string {
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "-----BEGIN") {
		data, err := os.ReadFile(l.expandHome(text))
		// The path is left out: it may be a key that lost its first line.
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			l.fault(name, "is neither PEM text nor the path of a readable file (%v)", failed.Err)
			return ""
		}
		text = strings.TrimPrefix(string(data), "\ufeff")
	}
	// Files of variables often hold a key on one line.
	text = strings.ReplaceAll(text, `\n`, "\n")
	if block, _ := pem.Decode([]byte(text)); block == nil {
		l.fault(name, "is not PEM: it needs its BEGIN and END lines and its line breaks")
		return ""
	}
	return text
}

// URLOf returns the URL at which this machine reaches a listen address.
func URLOf(listen string) string {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		return ""
	}
	if addr, err := netip.ParseAddr(host); host == "" || err == nil && addr.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (l *loader) home() string {
	if home := l.getenv("HOME"); home != "" {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return ""
}

func (l *loader) stateDir() string {
	if state := l.getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "earshot")
	}
	home := l.home()
	if home == "" {
		l.fault("EARSHOT_DATA_DIR", "must be set, since this user has no home directory")
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "earshot")
	}
	return filepath.Join(home, ".local", "state", "earshot")
}
