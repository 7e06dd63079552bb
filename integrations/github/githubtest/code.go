package githubtest

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// maxCompared is where GitHub stops a comparison that is not paged.
const maxCompared = 250

// commit is one step of a repository's only branch.
type commit struct {
	sha, author, message string
	paths, tags          []string
	at                   time.Time
}

// Push commits files, given as contents by path, and returns the commit's id.
func (p Person) Push(repo, message string, files map[string]string) string {
	p.s.mu.Lock()
	defer p.s.mu.Unlock()
	r := p.s.repo(repo)
	maps.Copy(r.files, files)
	sha := fmt.Sprintf("%x", sha256.Sum256(encode(p.s.nextID())))[:40]
	r.commits = append(r.commits, &commit{sha: sha, author: p.login, message: message, paths: slices.Sorted(maps.Keys(files)), at: now()})
	return sha
}

// resolve returns the index of the commit that a ref names, or -1.
func (r *repo) resolve(ref string) int {
	if ref == "" || ref == "HEAD" || ref == "main" {
		return len(r.commits) - 1
	}
	return slices.IndexFunc(r.commits, func(c *commit) bool {
		return (len(ref) >= 7 && strings.HasPrefix(c.sha, ref)) || slices.Contains(c.tags, ref)
	})
}

func (r *repo) wireCommit(index int) *gh.RepositoryCommit {
	c := r.commits[index]
	signature := &gh.CommitAuthor{Name: &c.author, Date: timestamp(c.at)}
	return &gh.RepositoryCommit{
		SHA: &c.sha, Author: user(c.author), HTMLURL: new("https://github.example/" + r.name + "/commit/" + c.sha),
		Commit: &gh.Commit{Message: &c.message, Author: signature, Committer: signature},
	}
}

func emptyRepo() *response { return refuse(http.StatusConflict, "Git Repository is empty.") }

func (s *Server) getContents(c *call) *response {
	path := c.PathValue("path")
	content, ok := c.repo.files[path]
	if !ok {
		return notFound()
	}
	return answer(http.StatusOK, gh.RepositoryContent{
		Type: new("file"), Path: &path, Encoding: new("base64"), Content: new(base64.StdEncoding.EncodeToString([]byte(content))),
	})
}

func (s *Server) getTree(c *call) *response {
	if len(c.repo.commits) == 0 {
		return emptyRepo()
	}
	// A folder's id is made from its path here, and the root has none.
	folder, isFolder := strings.CutPrefix(c.PathValue("ref"), "tree-")
	prefix, _ := hex.DecodeString(folder)
	if !isFolder {
		prefix = nil
	}
	tree := gh.Tree{SHA: new("tree-" + hex.EncodeToString(prefix)), Truncated: new(false)}
	for _, path := range slices.Sorted(maps.Keys(c.repo.files)) {
		path, inside := strings.CutPrefix(path, string(prefix))
		top, _, nested := strings.Cut(path, "/")
		switch {
		case !inside:
		case c.URL.Query().Has("recursive") || !nested:
			blob := fmt.Sprintf("%x", sha256.Sum256([]byte(c.repo.files[string(prefix)+path])))[:40]
			tree.Entries = append(tree.Entries, &gh.TreeEntry{Path: &path, Type: new("blob"), SHA: &blob})
		case !slices.ContainsFunc(tree.Entries, func(e *gh.TreeEntry) bool { return e.GetPath() == top }):
			id := "tree-" + hex.EncodeToString([]byte(string(prefix)+top+"/"))
			tree.Entries = append(tree.Entries, &gh.TreeEntry{Path: &top, Type: new("tree"), SHA: &id})
		}
	}
	if most := s.options.TreeSize; most > 0 && c.URL.Query().Has("recursive") && len(tree.Entries) > most {
		tree.Entries, tree.Truncated = tree.Entries[:most], new(true)
	}
	return answer(http.StatusOK, tree)
}

func (s *Server) listCommits(c *call) *response {
	q := c.URL.Query()
	head, under := c.repo.resolve(q.Get("sha")), strings.Trim(q.Get("path"), "/")
	if head < 0 {
		return notFound()
	}
	touches := func(path string) bool { return under == "" || path == under || strings.HasPrefix(path, under+"/") }
	var all []*gh.RepositoryCommit
	for index := head; index >= 0; index-- {
		if found := c.repo.commits[index]; slices.ContainsFunc(found.paths, touches) && s.listed(c, time.Time{}, found.at) {
			all = append(all, c.repo.wireCommit(index))
		}
	}
	return paged(s, c, all)
}

// compare lists commits oldest first and, like GitHub, without the files of each.
func (s *Server) compare(c *call) *response {
	from, to, _ := strings.Cut(c.PathValue("range"), "...")
	base, head := c.repo.resolve(from), c.repo.resolve(to)
	if base < 0 || head < 0 {
		return notFound()
	}
	comparison := gh.CommitsComparison{TotalCommits: new(max(head-base, 0))}
	for index := max(base+1, head+1-maxCompared); index <= head; index++ {
		comparison.Commits = append(comparison.Commits, c.repo.wireCommit(index))
	}
	return answer(http.StatusOK, comparison)
}
