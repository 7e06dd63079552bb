package config

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Example is a commented configuration file to start from.
//
//go:embed example.yaml
var Example string

// loader builds one Config, and gathers every fault on the way instead of stopping at the first.
type loader struct {
	cfg    *Config
	getenv func(string) string
	// lines holds the line of each key that the file has, such as "workspaces[0].slack.channel".
	lines     map[string]int
	documents map[string]*openapi3.T
	faults    []fault
	faulted   map[string]bool
	// secretsOptional lets a ${NAME} that is not set pass.
	secretsOptional bool
}

// Load reads the environment and the file that EARSHOT_CONFIG names. Its error is an *Error.
func Load(getenv func(string) string) (*Config, error) { return LoadWith(getenv, nil) }

// LoadWith is Load with deployments from the command line, which join the first workspace.
func LoadWith(getenv func(string) string, deployments []Deployment) (*Config, error) {
	return newLoader(getenv).load(deployments)
}

// LoadRules is Load for trying routes out, which sends nothing and so needs no secret's variable to be set.
func LoadRules(getenv func(string) string) (*Config, error) {
	l := newLoader(getenv)
	l.secretsOptional = true
	return l.load(nil)
}

func newLoader(getenv func(string) string) *loader {
	return &loader{
		cfg:       Default(),
		getenv:    getenv,
		lines:     map[string]int{},
		documents: map[string]*openapi3.T{},
		faulted:   map[string]bool{},
	}
}

func (l *loader) load(deployments []Deployment) (*Config, error) {
	l.cfg.files = stamps{}
	l.readEnv()
	if l.cfg.Env.ConfigPath != "" {
		l.decodeFile()
	}
	if len(l.cfg.Workspaces) == 0 {
		l.cfg.Workspaces = Default().Workspaces
	}
	for _, d := range deployments {
		d.OpenAPI = l.absolute("--openapi", d.OpenAPI)
		l.cfg.Workspaces[0].Deployments = append(l.cfg.Workspaces[0].Deployments, d)
	}
	l.check()
	if err := l.err(); err != nil {
		return nil, err
	}
	return l.cfg, nil
}

// readFile reads a file whose change calls for a reload. The stamp comes first, so that a write
// during the read is seen as a change.
func (l *loader) readFile(path string) ([]byte, error) {
	if _, seen := l.cfg.files[path]; !seen {
		l.cfg.files[path] = stampOf(path)
	}
	return os.ReadFile(path)
}

// besideConfig resolves a path that the file names.
func (l *loader) besideConfig(path string) string {
	if path = l.expandHome(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(l.cfg.Env.ConfigPath), path)
}

// absolute resolves a path that a variable or flag names.
func (l *loader) absolute(key, path string) string {
	if path == "" {
		return ""
	}
	abs, err := filepath.Abs(l.expandHome(path))
	if err != nil {
		l.fault(key, "cannot be resolved: %v", err)
	}
	return abs
}

func (l *loader) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(l.home(), rest)
	}
	return path
}
