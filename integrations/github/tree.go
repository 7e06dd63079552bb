package github

import (
	"context"

	gh "github.com/google/go-github/v60/github"
)

// maxFolderReads bounds the calls for one large repository. Files beyond it stay unknown.
const maxFolderReads = 100

// treeWalk gathers a repository's files. GitHub truncates a list at 100,000 entries, and such a folder is then
// read one sub-folder at a time.
type treeWalk struct {
	client *Client
	repo   string
	files  []string
	reads  int
}

// add takes the recursive list of the folder whose path is prefix.
func (w *treeWalk) add(ctx context.Context, prefix string, tree *gh.Tree) (err error) {
	byFolder := tree.GetTruncated()
	if byFolder {
		if tree, err = w.read(ctx, tree.GetSHA()); err != nil {
			return err
		}
	}
	for _, entry := range tree.Entries {
		switch {
		case entry.GetType() == "blob":
			w.files = append(w.files, prefix+entry.GetPath())
		case entry.GetType() == "tree" && byFolder && w.reads < maxFolderReads:
			folder, err := w.read(ctx, entry.GetSHA()+"?recursive=1")
			if err != nil {
				return err
			}
			if err := w.add(ctx, prefix+entry.GetPath()+"/", folder); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *treeWalk) read(ctx context.Context, name string) (*gh.Tree, error) {
	w.reads++
	var tree gh.Tree
	_, err := w.client.do(ctx, get(w.repo, "/git/trees/%s", name), &tree)
	return &tree, err
}
