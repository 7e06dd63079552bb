package dashboard

import (
	"html"
	"net/http"
	"regexp"
	"strings"

	"earshot/api/httpx"
)

// ownLink finds an attribute that holds one of Earshot's paths. An agent's text cannot look like one, since
// its quotation marks are escaped.
var ownLink = regexp.MustCompile(`( (?:href|src|action|hx-get|hx-post)=")(/[^/])`)

// rebase moves a page's links under the public URL's path, so that templates can write them from the root.
// Scripts do the same with local() of assets/base.js.
func rebase(r *http.Request, page []byte) []byte {
	base := httpx.BasePath(r)
	if base == "" {
		return page
	}
	base = strings.ReplaceAll(html.EscapeString(base), "$", "$$")
	return ownLink.ReplaceAll(page, []byte("${1}"+base+"${2}"))
}
