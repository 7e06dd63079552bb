package route

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
)

func TestCodeOwnersPatternsMatchAsGitHubsDo(t *testing.T) {
	for pattern, names := range map[string][2][]string{
		`/app/api/\[id\]/`:      {{"app/api/[id]/route.ts", "app/api/[id]"}, {"app/api/i/route.ts"}},
		`/app/\[\[...slug\]\]/`: {{"app/[[...slug]]/page.tsx", "app/[[...slug]]"}, {"app/s/page.tsx"}},
		`/pages/[id].js`:        {{"pages/[id].js"}, {"pages/i.js"}},
		`/app/(shop)/@modal/`:   {{"app/(shop)/@modal/page.tsx"}, {"app/shop/page.tsx"}},
		`routes/orders.$id.tsx`: {{"routes/orders.$id.tsx"}, {"app/routes/orders.$id.tsx"}},
		`/api/{id,x}/~a=b&c^/`:  {{"api/{id,x}/~a=b&c^/f.go"}, {"api/id/~a=b&c^/f.go"}},
		`/données/caf?\ 注文/c#/`: {{"données/café 注文/c#/a.cs"}, {"données/a.cs"}},
		`docs/*`:                {{"docs/a.md"}, {"docs/deep/a.md", "x/docs/a.md"}},
		`apps/`:                 {{"apps/a.go", "x/apps/y/a.go"}, {"myapps/a.go"}},
		`*.js`:                  {{"a.js", "x/y/a.js"}, {"a.jsx", "A.JS"}},
		`**/logs`:               {{"logs/a.txt", "x/logs/y/a.txt"}, {"blogs/a.txt"}},
		`/a/**/b.go`:            {{"a/b.go", "a/x/y/b.go"}, {"x/a/b.go"}},
		`/a/**`:                 {{"a/b.go", "a/x/b.go"}, {"ab/b.go"}},
		`/*`:                    {{"a.go"}, {"x/a.go"}},
	} {
		repo := NewRepository("* @all\n"+pattern+"\t@team # why\n", nil)
		for i, want := range []string{"@team", "@all"} {
			for _, name := range names[i] {
				assert.Equal(t, []string{want}, repo.ownersOf(name), "%s: %s", pattern, name)
			}
		}
	}
}

func TestAFrameIsFoundInAFrameworksFolders(t *testing.T) {
	repo := NewRepository("", []string{"app/(shop)/[id]/route.ts", "app/(admin)/[id]/route.ts"})
	report := domain.Submission{Summary: "at GET (webpack-internal:///(rsc)/./app/(shop)/[id]/route.ts:12:5)"}
	assert.Equal(t, []string{"app/(shop)/[id]/route.ts"}, repo.framesIn(report))
}

func TestALineOfCodeOwnersThatCannotBeReadIsReported(t *testing.T) {
	repo := NewRepository("# Owners\r\n* @all\r\n\r\n!x @a\r\n/pay/ team\r\n/a/[id]/ @a\r\n/b/\\[id\\]/ @b\r\n/ @c\r\n/free/\r\n", nil)
	assert.Equal(t, []string{
		"line 4 (!x) is skipped: a pattern cannot be negated",
		`line 5 (/pay/) is skipped: "team" is not @user, @org/team or an e-mail address`,
		`line 6 (/a/[id]/) is read as a plain name, but GitHub skips it: write \[ and \]`,
		"line 8 (/) is skipped: it matches no file; * matches all",
	}, repo.Faults())
	assert.Equal(t, []string{"@all"}, repo.ownersOf("pay/a.go"))
}

func TestTeamsAreThoseOfTheLinesThatRoutingReads(t *testing.T) {
	repo := NewRepository("* @Acme/API @ann bo@acme.example # @acme/comment\n!docs @acme/skipped\nweb/ @acme/web\n", nil)
	assert.Equal(t, []string{"acme/api", "acme/web"}, repo.Teams())
}
