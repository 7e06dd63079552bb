package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
)

// TemporalEnv reaches a Temporal. With no address the embedded one runs.
type TemporalEnv struct {
	Address   string
	Namespace string
	APIKey    Secret
	// TLSCert, TLSKey and TLSCA are PEM text. Without TLSCA, the system's authorities are trusted.
	TLSCert string
	TLSKey  Secret
	TLSCA   string
}

// UsesTLS is true with any credential.
func (t TemporalEnv) UsesTLS() bool { return t.APIKey != "" || t.TLSCert != "" }

// TLS returns a client's TLS settings.
func (t TemporalEnv) TLS() (*tls.Config, error) {
	settings := &tls.Config{}
	if t.TLSCert != "" {
		pair, err := tls.X509KeyPair([]byte(t.TLSCert), []byte(t.TLSKey))
		if err != nil {
			return nil, err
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
