package config

import (
	"encoding/base64"
	"net/netip"
	"slices"
	"strings"

	"earshot/internal/domain"
)

const shortestWebhookSecret = 16

// Webhook is an endpoint that receives the events of a workspace's problems.
type Webhook struct {
	// Name stands for the endpoint wherever it is stored or shown, since its URL may hold a token.
	Name   string         `yaml:"name"`
	URL    Secret         `yaml:"url"`
	Secret Secret         `yaml:"secret"`
	Events []domain.Topic `yaml:"events"`

	workspace string
}

// ID tells the webhook from those of every workspace.
func (w *Webhook) ID() string { return w.workspace + "/" + w.Name }

// WebhookIDs lists the webhooks of every workspace.
func (c *Config) WebhookIDs() []string {
	ids := []string{}
	for _, workspace := range c.AllWorkspaces() {
		for i := range workspace.Webhooks {
			ids = append(ids, workspace.Webhooks[i].ID())
		}
	}
	return ids
}

func (l *loader) checkWebhooks(key string, w *Workspace) {
	names := usedNames{}
	for i := range w.Webhooks {
		hook, key := &w.Webhooks[i], item(key, i)
		hook.workspace = w.Name
		if hook.Name != "" {
			l.checkName(names, key+".name", hook.Name)
		}
		if l.expand(key+".url", &hook.URL) {
			l.checkURL(key+".url", string(hook.URL))
		}
		if hook.Name == "" {
			hook.Name = webhookName(hook.URL)
			l.checkUnique(names, key+".url", hook.Name)
		}
		if l.expand(key+".secret", &hook.Secret) {
			l.checkWebhookSecret(key+".secret", hook.Secret)
		}
		checkEnums(l, key+".events", hook.Events, domain.Topics)
		if !l.written(key + ".events") {
			hook.Events = slices.Clone(domain.Topics)
		} else if len(hook.Events) == 0 {
			l.fault(key+".events", "is empty: leave it out to receive every event")
		}
	}
}

func (l *loader) checkWebhookSecret(key string, secret Secret) {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(secret), "whsec_"))
	if err != nil || len(decoded) < shortestWebhookSecret {
		l.fault(key, "must be %d or more random bytes in base64, such as `openssl rand -base64 32` prints",
			shortestWebhookSecret)
	}
}

// webhookName keeps only the last two labels of the host, since some services put a token in the others.
func webhookName(address Secret) string {
	u, ok := domain.WebURL(string(address))
	if !ok {
		return address.fingerprint()
	}
	host := strings.ToLower(u.Hostname())
	if _, err := netip.ParseAddr(host); err != nil {
		labels := strings.Split(host, ".")
		host = strings.Join(labels[max(len(labels)-2, 0):], ".")
	}
	return host + "-" + address.fingerprint()
}
