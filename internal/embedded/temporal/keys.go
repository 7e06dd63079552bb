package temporal

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/server/common/config"

	earshot "earshot/internal/config"
)

// Files is the folder, readable by its owner alone, that holds the server's address and keys.
// The services and all their clients share one certificate, so whoever can read the folder may connect.
type Files string

// FilesIn returns the folder of a data directory.
func FilesIn(dataDir string) Files { return Files(filepath.Join(dataDir, "temporal")) }

// CA is the path of the certificate that signed Cert.
func (f Files) CA() string { return filepath.Join(string(f), "ca.pem") }

// Cert is the path of the certificate.
func (f Files) Cert() string { return filepath.Join(string(f), "cert.pem") }

// Key is the path of the certificate's key.
func (f Files) Key() string { return filepath.Join(string(f), "key.pem") }

func (f Files) address() string { return filepath.Join(string(f), "address") }

// Client returns the settings that reach the server which last ran with these files.
func (f Files) Client(namespace string) (earshot.TemporalEnv, error) {
	var err error
	read := func(path string) string {
		data, failure := os.ReadFile(path)
		err = cmp.Or(err, failure)
		return strings.TrimSpace(string(data))
	}
	env := earshot.TemporalEnv{
		Address: read(f.address()), Namespace: namespace,
		TLSCA: read(f.CA()), TLSCert: read(f.Cert()), TLSKey: earshot.Secret(read(f.Key())),
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no embedded Temporal has run in %s: start `earshot serve`, "+
			"or set EARSHOT_DATA_DIR or EARSHOT_TEMPORAL_ADDRESS as the server has them", filepath.Dir(string(f)))
	}
	return env, err
}

// tls makes every service demand the certificate, from clients and from each other.
func (f Files) tls() config.RootTLS {
	client := config.ClientTLS{RootCAFiles: []string{f.CA()}, ServerName: "localhost"}
	group := config.GroupTLS{Client: client, Server: config.ServerTLS{
		CertFile: f.Cert(), KeyFile: f.Key(), ClientCAFiles: []string{f.CA()}, RequireClientAuth: true,
	}}
	return config.RootTLS{
		Frontend: group, Internode: group,
		SystemWorker: config.WorkerTLS{CertFile: f.Cert(), KeyFile: f.Key(), Client: client},
	}
}

// ensureKeys makes the keys on first use, and again if any is missing or damaged.
func (f Files) ensureKeys() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	// A copy of the data directory may have lost its modes.
	if err := os.Chmod(string(f), 0o700); err != nil {
		return err
	}
	if env, _ := f.Client(""); env.TLSCA != "" && env.TLSCert != "" {
		if _, err := env.TLS(); err == nil {
			return nil
		}
	}
	// The authority signs once and its key is not kept. It is a second certificate because the SDKs
	// that are built on Rust refuse an authority as a server.
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Earshot Temporal CA"},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	authorityKey, err := issue(f.CA(), authority, authority, nil)
	if err != nil {
		return err
	}
	key, err := issue(f.Cert(), &x509.Certificate{
		Subject:  pkix.Name{CommonName: "Earshot Temporal"},
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, authority, authorityKey)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	return writePEM(f.Key(), "PRIVATE KEY", der)
}

// issue writes a certificate for a new key, which it returns. With no signer the certificate signs itself.
func issue(path string, cert, parent *x509.Certificate, signer *ecdsa.PrivateKey) (*ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	signer = cmp.Or(signer, key)
	// Neither time nor a wrong clock may lock the server out of itself.
	cert.NotBefore = time.Unix(0, 0)
	cert.NotAfter = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)
	der, err := x509.CreateCertificate(rand.Reader, cert, parent, key.Public(), signer)
	if err != nil {
		return nil, err
	}
	return key, writePEM(path, "CERTIFICATE", der)
}

func writePEM(path, kind string, der []byte) error {
	return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
}
