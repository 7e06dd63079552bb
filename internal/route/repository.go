package route

import (
	"path"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"
)

// Repository is a repository's CODEOWNERS and file list, parsed for routing. A nil value knows nothing.
type Repository struct {
	rules codeowners.Ruleset
	// files are sorted, and byName holds them by their last element.
	files  []string
	byName map[string][]string
}

// NewRepository skips the lines of CODEOWNERS that are not valid, as GitHub does.
func NewRepository(codeOwners string, files []string) *Repository {
	repo := &Repository{files: slices.Sorted(slices.Values(files)), byName: map[string][]string{}}
	owners := codeowners.WithOwnerMatchers([]codeowners.OwnerMatcher{codeowners.OwnerMatchFunc(anyOwner)})
	for line := range strings.Lines(strings.TrimPrefix(codeOwners, "\ufeff")) {
		// The pattern "/" matches no file, and the library panics when it tries.
		if rules, err := codeowners.ParseFile(strings.NewReader(line), owners); err == nil && len(rules) > 0 && rules[0].RawPattern() != "/" {
			repo.rules = append(repo.rules, rules[0])
		}
	}
	for _, file := range repo.files {
		repo.byName[path.Base(file)] = append(repo.byName[path.Base(file)], file)
	}
	return repo
}

// anyOwner keeps an owner as it is spelled. The library's own matchers refuse addresses that GitHub takes.
func anyOwner(text string) (codeowners.Owner, error) {
	if !strings.Contains(strings.TrimSuffix(text, "@"), "@") {
		return codeowners.Owner{}, codeowners.ErrNoMatch
	}
	return codeowners.Owner{Value: text}, nil
}

// ownersOf returns the owners of a file or folder: those of the last rule that matches it.
func (r *Repository) ownersOf(name string) []string {
	if r == nil {
		return nil
	}
	// Rules are written for files, so a folder is owned as a file directly inside it would be.
	if _, isFile := slices.BinarySearch(r.files, name); strings.HasSuffix(name, "/") || !isFile && path.Ext(name) == "" {
		name = path.Join(name, "_")
	}
	rule, err := r.rules.Match(name)
	if err != nil || rule == nil {
		return nil
	}
	var owners []string
	for _, owner := range rule.Owners {
		if !slices.Contains(owners, owner.Value) {
			owners = append(owners, owner.Value)
		}
	}
	return owners
}

// defaultOwners are those of a rule such as "*", which covers a file wherever it is.
func (r *Repository) defaultOwners() []string { return r.ownersOf("_/") }
