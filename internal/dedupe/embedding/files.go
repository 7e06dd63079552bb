package embedding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// The model is pinned, since stored embeddings and fitted weights hold for these exact files.
const (
	// Name is the model's name on the Hugging Face hub.
	Name     = "sentence-transformers/all-MiniLM-L6-v2"
	revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)

type file struct {
	name   string
	size   int64
	sha256 string
}

var files = []file{
	{"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
	{"tokenizer.json", 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
	{"model.safetensors", 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
}

// CacheDir is where the hub's own clients keep the model, so that one download serves them all.
func CacheDir() string {
	home, _ := os.UserHomeDir() // Without one, the cache is in the working directory.
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	hubHome := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cache, "huggingface"))
	hubCache := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(hubHome, "hub"))
	return filepath.Join(hubCache, "models--"+strings.ReplaceAll(Name, "/", "--"), "snapshots", revision)
}

// Verify checks that a folder holds the pinned files.
func Verify(dir string) error {
	for _, f := range files {
		if err := f.verify(filepath.Join(dir, f.name)); err != nil {
			return err
		}
	}
	return nil
}

func (f file) verify(path string) error {
	stored, err := os.Open(path)
	if err != nil {
		return err
	}
	defer stored.Close()
	if err := f.copy(io.Discard, stored); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// copy fails unless what it reads is the pinned file.
func (f file) copy(to io.Writer, from io.Reader) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(from, f.size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.sha256 {
		return errors.New("its checksum is not that of the pinned model")
	}
	return nil
}

// Fetch downloads the files that a folder lacks or has damaged. It tells progress of each further tenth of a file.
func Fetch(ctx context.Context, dir string, progress func(name string, done, size int64)) error {
	for _, f := range files {
		if f.verify(filepath.Join(dir, f.name)) == nil {
			continue
		}
		if err := f.download(ctx, dir, progress); err != nil {
			return fmt.Errorf("download %s of %s: %w", f.name, Name, err)
		}
	}
	return nil
}

func (f file) download(ctx context.Context, dir string, progress func(name string, done, size int64)) error {
	switch strings.ToLower(os.Getenv("HF_HUB_OFFLINE")) {
	case "1", "true", "yes", "on":
		return errors.New("HF_HUB_OFFLINE is set")
	}
	hub := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, hub+"/"+Name+"/resolve/"+revision+"/"+f.name, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return f.save(dir, io.TeeReader(response.Body, &meter{file: f, progress: progress}))
}

// save gives the file its name only once it is whole, so that another process never reads half of it.
func (f file) save(dir string, from io.Reader) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	partial, err := os.CreateTemp(dir, f.name+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(f.copy(partial, from), partial.Chmod(0o644), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(dir, f.name))
}

// meter counts the bytes of a download.
type meter struct {
	file
	done     int64
	progress func(name string, done, size int64)
}

func (m *meter) Write(data []byte) (int, error) {
	const steps = 10
	before := m.done
	m.done += int64(len(data))
	if steps*m.done/m.size > steps*before/m.size {
		m.progress(m.name, m.done, m.size)
	}
	return len(data), nil
}
