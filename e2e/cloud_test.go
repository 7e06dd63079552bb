package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
)

// behindTLS puts a TLS front before the world's Temporal, as a hosted one has, and points Earshot at it.
// It returns the front's own certificate and key as PEM.
func (w *world) behindTLS(allowed func(*http.Request) bool) (cert, key string) {
	var plainHTTP2 http.Protocols
	plainHTTP2.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: w.temporal.Address})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: &plainHTTP2}, log.New(io.Discard, "", 0)
	// An error is a reply of headers alone, which must not be flushed before its end is known.
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Header.Get("Grpc-Status") != "" {
			r.ContentLength = 0
		}
		return nil
	}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		assert.NotContains(w.t, fmt.Sprint(r.Header), "earshot_session")
		if strings.Contains(r.URL.Path, "OperatorService") || strings.Contains(r.URL.Path, "grpc.health") {
			// Temporal Cloud keeps these services from a namespace's credentials.
			rw.Header().Set("Content-Type", "application/grpc")
			rw.Header().Set("Grpc-Status", "7")
			return
		}
		if assert.True(w.t, allowed(r), "%s came without the credentials", r.URL.Path) {
			proxy.ServeHTTP(rw, r)
		}
	}))
	front.EnableHTTP2, front.TLS = true, &tls.Config{ClientAuth: tls.RequestClientCert}
	front.StartTLS()
	w.t.Cleanup(func() {
		assert.NoError(w.t, w.Stop())
		front.Close()
	})

	private, err := x509.MarshalPKCS8PrivateKey(front.TLS.Certificates[0].PrivateKey)
	require.NoError(w.t, err)
	cert = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	roots := filepath.Join(w.dataDir, "roots.pem")
	require.NoError(w.t, os.WriteFile(roots, []byte(cert), 0o600))
	w.Env = append(w.Env, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+roots, "EARSHOT_TEMPORAL_ADDRESS="+front.Listener.Addr().String())
	return cert, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

func TestHostedTemporalTakesAnAPIKeyOrACertificate(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(*world){
		"API key": func(w *world) {
			w.behindTLS(func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer cloud-key" })
			w.Env = append(w.Env, "EARSHOT_TEMPORAL_API_KEY=cloud-key")
		},
		"a server name and no credential": func(w *world) {
			w.behindTLS(func(r *http.Request) bool { return r.TLS.ServerName == "example.com" })
			w.Env = append(w.Env, "TEMPORAL_TLS_SERVER_NAME=example.com")
		},
		"mTLS": func(w *world) {
			cert, key := w.behindTLS(func(r *http.Request) bool { return len(r.TLS.PeerCertificates) == 1 })
			w.Env = append(w.Env, "EARSHOT_TEMPORAL_TLS_CERT="+cert, "EARSHOT_TEMPORAL_TLS_KEY="+key)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true, before: before})
			w.file(critical(1))
			w.alerts(1)
			assert.Regexp(t, `Temporal\W+It answers`, w.doctorSays())
			w.call(http.StatusOK, http.MethodGet, workflowList, nil, w.session(w.Token)...)
		})
	}
}

func TestWorkflowsRunWhereSearchAttributesCannotBeAdded(t *testing.T) {
	w := newWorld(t, setup{outsideTemporal: true, errorsExpected: true, before: func(w *world) {
		w.behindTLS(func(*http.Request) bool { return true })
		w.Env = append(w.Env, "EARSHOT_TEMPORAL_API_KEY=cloud-key")
	}})
	filed := w.file(critical(1))
	w.alerts(1)
	assert.Contains(t, w.Output(), "workflows will have no search attributes")
	temporal, err := client.Dial(client.Options{HostPort: w.temporal.Address})
	require.NoError(t, err)
	defer temporal.Close()
	described, err := temporal.DescribeWorkflowExecution(t.Context(), "report/"+*filed.FeedbackID, "")
	require.NoError(t, err)
	assert.NotContains(t, described.WorkflowExecutionInfo.SearchAttributes.GetIndexedFields(), "EarshotWorkspace")
}
