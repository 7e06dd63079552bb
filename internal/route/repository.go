package route

import (
	"path"
	"slices"
	"strings"
)

// Repository is a repository's CODEOWNERS and file list, parsed for routing. A nil value knows nothing.
type Repository struct {
	rules  []ownerRule
	faults []string
	// files are sorted, and byName holds them by their last element.
	files  []string
	byName map[string][]string
}

// NewRepository skips the lines of CODEOWNERS that are not valid, as GitHub does.
func NewRepository(codeOwners string, files []string) *Repository {
	repo := &Repository{files: slices.Sorted(slices.Values(files)), byName: map[string][]string{}}
	repo.rules, repo.faults = parseCodeOwners(codeOwners)
	for _, file := range repo.files {
		repo.byName[path.Base(file)] = append(repo.byName[path.Base(file)], file)
	}
	return repo
}

// Faults tells of each line of CODEOWNERS that Earshot or GitHub cannot read.
func (r *Repository) Faults() []string { return r.faults }

// Teams lists the owners that are teams, as "org/name" in lower case, with repeats.
func (r *Repository) Teams() (teams []string) {
	for _, rule := range r.rules {
		for _, owner := range rule.owners {
			if team, ok := strings.CutPrefix(owner, "@"); ok && strings.Contains(team, "/") {
				teams = append(teams, strings.ToLower(team))
			}
		}
	}
	return teams
}

// ownersOf returns the owners of a file or folder: those of the last rule that matches it.
func (r *Repository) ownersOf(name string) []string {
	if r == nil {
		return nil
	}
	// Rules are written for files, so a folder is owned as a file directly inside it would be.
	if r.isFolder(name) {
		name = path.Join(name, "_")
	}
	for _, rule := range slices.Backward(r.rules) {
		if rule.matches(name) {
			return slices.Clone(rule.owners)
		}
	}
	return nil
}

// isFolder goes by the list of files, and by the name's extension where the list does not tell.
func (r *Repository) isFolder(name string) bool {
	if _, isFile := slices.BinarySearch(r.files, name); isFile {
		return false
	}
	i, _ := slices.BinarySearch(r.files, name+"/")
	holdsFiles := i < len(r.files) && strings.HasPrefix(r.files[i], name+"/")
	return holdsFiles || strings.HasSuffix(name, "/") || strings.HasSuffix(name, "]") || path.Ext(name) == ""
}

// defaultOwners are those of a rule such as "*", which covers a file wherever it is.
func (r *Repository) defaultOwners() []string { return r.ownersOf("_/") }
