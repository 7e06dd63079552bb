package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.temporal.io/sdk/contrib/envconfig"
)

var errNotAPair = errors.New("the client certificate and key are not a pair")

// TemporalEnv reaches a Temporal. With no address the embedded one runs.
type TemporalEnv struct {
	Address   string
	Namespace string
	APIKey    Secret
	// Headers go with every call, and Authority replaces the address in it.
	Headers   map[string]Secret
	Authority string
	// TLSCert, TLSKey and TLSCA are PEM text. Without TLSCA, the system's authorities are trusted.
	TLSCert       string
	TLSKey        Secret
	TLSCA         string
	TLSServerName string
	TLSSkipVerify bool
	// TLSOn is nil unless the standard settings say whether to use TLS.
	TLSOn *bool
}

// UsesTLS is true with any credential, unless TLS is turned off.
func (t TemporalEnv) UsesTLS() bool {
	if t.TLSOn != nil {
		return *t.TLSOn
	}
	return t.APIKey != "" || t.TLSCert != ""
}

// TLS returns a client's TLS settings.
func (t TemporalEnv) TLS() (*tls.Config, error) {
	settings := &tls.Config{ServerName: t.TLSServerName, InsecureSkipVerify: t.TLSSkipVerify}
	if t.TLSCert != "" || t.TLSKey != "" {
		pair, err := tls.X509KeyPair([]byte(t.TLSCert), []byte(t.TLSKey))
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNotAPair, err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	if t.TLSCA != "" {
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM([]byte(t.TLSCA)) {
			return nil, errors.New("the certificate authority is not PEM")
		}
	}
	return settings, nil
}

// readTemporal lays Earshot's own variables over Temporal's standard settings.
func (l *loader) readTemporal(t *TemporalEnv) {
	t.Address = l.address("EARSHOT_TEMPORAL_ADDRESS")
	l.readStandardTemporal(t)
	t.Namespace = cmp.Or(l.get("EARSHOT_TEMPORAL_NAMESPACE"), t.Namespace)
	t.APIKey = cmp.Or(Secret(l.get("EARSHOT_TEMPORAL_API_KEY")), t.APIKey)
	t.TLSCert = cmp.Or(l.pem("EARSHOT_TEMPORAL_TLS_CERT"), t.TLSCert)
	t.TLSKey = cmp.Or(Secret(l.pem("EARSHOT_TEMPORAL_TLS_KEY")), t.TLSKey)
	if t.Address == "" {
		l.needs("EARSHOT_TEMPORAL_API_KEY", "EARSHOT_TEMPORAL_ADDRESS")
		l.needs("EARSHOT_TEMPORAL_TLS_CERT", "EARSHOT_TEMPORAL_ADDRESS")
	}
	l.needs("EARSHOT_TEMPORAL_TLS_CERT", "EARSHOT_TEMPORAL_TLS_KEY")
	l.needs("EARSHOT_TEMPORAL_TLS_KEY", "EARSHOT_TEMPORAL_TLS_CERT")
	_, err := t.TLS()
	switch {
	case err == nil || l.faulted["EARSHOT_TEMPORAL_TLS_CERT"] || l.faulted["EARSHOT_TEMPORAL_TLS_KEY"]:
	case l.get("EARSHOT_TEMPORAL_TLS_CERT") != "" && errors.Is(err, errNotAPair):
		l.fault("EARSHOT_TEMPORAL_TLS_KEY", "and EARSHOT_TEMPORAL_TLS_CERT are not a pair")
	default:
		l.fault("TEMPORAL_TLS_*", "cannot be used: %v", err)
	}
}

// readStandardTemporal reads what Temporal's CLI and SDKs read. Their file is read only when a variable asks
// for it, since it may be there for other work.
func (l *loader) readStandardTemporal(t *TemporalEnv) {
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{
		DisableFile: l.get("TEMPORAL_CONFIG_FILE") == "" && l.get("TEMPORAL_PROFILE") == "",
		EnvLookup:   standardVariables{l},
	})
	if err != nil {
		// The parser's error could quote a key from the file.
		l.fault("TEMPORAL_CONFIG_FILE", "or the usual temporal.toml cannot be read, or lacks the TEMPORAL_PROFILE")
		return
	}
	if !l.isMeantForEarshot(&profile, t.Address) {
		return
	}
	if t.Address == "" {
		t.Address = l.checkAddress("TEMPORAL_ADDRESS", profile.Address)
	}
	t.Namespace = cmp.Or(profile.Namespace, t.Namespace)
	t.APIKey, t.Authority = Secret(profile.APIKey), profile.Authority
	if len(profile.GRPCMeta) > 0 {
		t.Headers = map[string]Secret{}
	}
	for name, value := range profile.GRPCMeta {
		t.Headers[name] = Secret(value)
	}
	s := profile.TLS
	if s == nil {
		return
	}
	t.TLSOn, t.TLSServerName, t.TLSSkipVerify = new(!s.Disabled), s.ServerName, s.DisableHostVerification
	t.TLSCA = l.readPEM("TEMPORAL_TLS_SERVER_CA_CERT_*", cmp.Or(string(s.ServerCACertData), s.ServerCACertPath))
	t.TLSCert = l.readPEM("TEMPORAL_TLS_CLIENT_CERT_*", cmp.Or(string(s.ClientCertData), s.ClientCertPath))
	t.TLSKey = Secret(l.readPEM("TEMPORAL_TLS_CLIENT_KEY_*", cmp.Or(string(s.ClientKeyData), s.ClientKeyPath)))
}

// isMeantForEarshot is false for the settings of another Temporal than Earshot's variable names, whose
// credentials must not go astray, and for those that `earshot temporal env` prints for the embedded one.
func (l *loader) isMeantForEarshot(profile *envconfig.ClientConfigProfile, address string) bool {
	if address != "" {
		return profile.Address == "" || profile.Address == address
	}
	embedded := filepath.Join(l.cfg.Env.DataDir, "temporal")
	return profile.Address != "" && (profile.TLS == nil || filepath.Dir(profile.TLS.ServerCACertPath) != embedded)
}

// standardVariables shows envconfig the loader's environment, in which an empty variable is not set.
type standardVariables struct{ *loader }

func (v standardVariables) LookupEnv(name string) (string, bool) {
	value := v.get(name)
	return value, value != ""
}

// Environ is asked only for the headers, whose names are not known beforehand.
func (v standardVariables) Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !strings.HasPrefix(name, "TEMPORAL_") || v.get(name) == ""
	})
}
