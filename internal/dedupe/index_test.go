package dedupe_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/embedded/postgres"
	"earshot/internal/store"
	"earshot/internal/store/pgtest"
	"earshot/migrations"
)

const (
	giftCard      = "Checkout returns 500 when the cart holds a gift card"
	giftCardAgain = "A gift card in the cart makes checkout give 500"
	giftCardThird = "500 from checkout for any cart with gift cards"
	roundedTax    = "Sales tax is rounded up on every line"
	roundedAgain  = "Each line has its sales tax rounded up"
)

var acme = dedupe.Pool{Origin: "acme", Workspace: "acme"}

type fixture struct {
	*testing.T
	db    *store.DB
	index *dedupe.Index
}

func setup(t *testing.T) fixture {
	t.Parallel()
	db := pgtest.Store(t)
	return fixture{t, db, dedupe.New(nil, match.Fitted())}
}

func submission(title string) domain.Submission {
	return domain.Submission{Surface: "POST /v1/checkout", Domain: "api.acme.example", Title: title}
}

func doc(title string) *match.Doc { return match.Describe(submission(title), nil, nil) }

func (f fixture) exec(sql string, args ...any) {
	_, err := f.db.Pool.Exec(f.Context(), sql, args...)
	require.NoError(f, err)
}

func (f fixture) count(where string) (n int) {
	require.NoError(f, f.db.Pool.QueryRow(f.Context(), "SELECT count(*) FROM exemplars WHERE "+where).Scan(&n))
	return n
}

// file stores a report in a problem of acme's, which it creates if need be, and returns the report's id.
func (f fixture) file(q *store.Queries, problem, title string) string {
	id := domain.NewID(domain.ReportPrefix, time.Now())
	_, err := q.Conn().Exec(f.Context(), `
		WITH founded AS (
			INSERT INTO problems (id, workspace, origin, first_seen, last_seen, spread_at)
			VALUES ($1, 'acme', 'acme', now(), now(), now()) ON CONFLICT DO NOTHING)
		INSERT INTO reports (id, workspace, origin, source, via, received_at, body, problem_id, operation)
		VALUES ($2, 'acme', 'acme', '', 'http', now(), $3, $1, 'POST /v1/checkout')`, problem, id, submission(title))
	require.NoError(f, err)
	require.NoError(f, f.index.Learn(f.Context(), q, "acme", problem, id, doc(title)))
	return id
}

func (f fixture) add(problem, title string) string { return f.file(f.db.Queries, problem, title) }

func (f fixture) findIn(q *store.Queries, pool dedupe.Pool, title string) string {
	found, err := f.index.Find(f.Context(), q, pool, doc(title))
	require.NoError(f, err)
	return found.ProblemID
}

func (f fixture) find(title string) string { return f.findIn(f.db.Queries, acme, title) }

func (f fixture) move(id, from, to, title string) {
	f.exec("UPDATE reports SET problem_id = $2 WHERE id = $1", id, to)
	require.NoError(f, f.index.Move(f.Context(), f.db.Queries, "acme", id, from, to, doc(title)))
}

func TestOnlyThePoolsLiveProblemsAttract(t *testing.T) {
	f := setup(t)
	f.add("p", giftCard)
	platform := dedupe.Pool{Origin: "acme", Workspace: domain.PlatformWorkspace}
	for _, title := range []string{giftCard, giftCardAgain} {
		f.exec("UPDATE problems SET handed_over = false, status = 'resolved', resolution = 'fixed'")
		require.Equal(t, "p", f.find(title))
		require.Empty(t, f.findIn(f.db.Queries, dedupe.Pool{Origin: "globex", Workspace: "acme"}, title))
		require.Empty(t, f.findIn(f.db.Queries, platform, title))

		f.exec("UPDATE problems SET handed_over = true")
		require.Equal(t, "p", f.findIn(f.db.Queries, platform, title))

		f.exec("UPDATE problems SET resolution = 'rejected'")
		require.Empty(t, f.find(title))
	}
}

func TestASearchKnowsWhatItHasLearnedBeforeAnythingIsStored(t *testing.T) {
	f := setup(t)
	f.add("tax", roundedTax)
	docs := []*match.Doc{doc(roundedAgain), doc(giftCard), doc(giftCardAgain), doc(giftCard)}
	search, err := f.index.Search(t.Context(), f.db.Queries, acme)
	require.NoError(t, err)
	for i, want := range []string{"tax", "", "new", "new"} {
		require.Equal(t, want, search.Find(docs[i]).ProblemID, i)
		search.Suppose(cmp.Or(want, "new"), docs[i])
	}
	require.Empty(t, f.find(giftCardAgain), "another search sees only what is stored")
}

func TestAProblemThatCommitsLateIsFound(t *testing.T) {
	f := setup(t)
	require.Empty(t, f.find(giftCardAgain))
	require.NoError(t, f.db.InTx(t.Context(), func(slow *store.Queries) error {
		f.file(slow, "gift", giftCard)
		f.add("tax", roundedTax)
		require.Equal(t, "tax", f.find(roundedAgain))
		require.Empty(t, f.find(giftCardAgain))
		return nil
	}))
	require.Equal(t, "gift", f.find(giftCardAgain))
}

func TestRolledBackProblemsNeitherAttractNorHideTheRealOne(t *testing.T) {
	f := setup(t)
	undo := errors.New("undo")
	for i := range 30 {
		require.ErrorIs(t, f.db.InTx(t.Context(), func(q *store.Queries) error {
			ghost := fmt.Sprint("ghost", i)
			f.file(q, ghost, giftCardThird+" today")
			require.Equal(t, ghost, f.findIn(q, acme, giftCardThird))
			return undo
		}), undo)
	}
	require.Empty(t, f.find(giftCardThird))
	f.add("gift", giftCard)
	require.Equal(t, "gift", f.find(giftCardThird))
}

func TestAWorkerThatIsFarBehindOrNewReadsEverything(t *testing.T) {
	f := setup(t)
	f.add("tax", roundedTax)
	require.Equal(t, "tax", f.find(roundedAgain))
	f.exec(`INSERT INTO exemplars (workspace, problem_id, family, submission_id, version, operation, fingerprint, profile)
		SELECT workspace, problem_id, nextval('exemplar_families'), n::text, version, operation, n::text, profile
		FROM exemplars, generate_series(1, 2100) n`)
	f.add("gift", giftCard)
	require.Equal(t, "gift", f.find(giftCardAgain))

	// A restored database has transaction numbers from another cluster.
	f.exec("UPDATE exemplars SET written_by = 1e15")
	f.index = dedupe.New(nil, match.Fitted())
	require.Equal(t, "gift", f.find(giftCardAgain))
}

func TestAProblemKeepsFewAndVariedExemplars(t *testing.T) {
	f := setup(t)
	f.add("p", giftCard+" worth 5")
	f.add("p", giftCard+" worth 70")
	f.add("p", "Now "+giftCard+" worth 70")
	require.Equal(t, 1, f.count("true"))
	for letter := 'a'; letter < 'm'; letter++ {
		f.add("p", fmt.Sprintf("Gift card %[1]cq%[1]c %[1]cz%[1]c", letter))
	}
	require.Equal(t, 8, f.count("true"))
}

func TestAMergeSticks(t *testing.T) {
	f := setup(t)
	f.add("gift", giftCard)
	f.add("tax", roundedTax)
	require.Equal(t, "tax", f.find(roundedAgain))
	require.NoError(t, dedupe.Merge(t.Context(), f.db.Queries, "tax", "gift"))
	f.exec("DELETE FROM problems WHERE id = 'tax'")
	for _, title := range []string{giftCard, giftCardAgain, roundedTax, roundedAgain} {
		require.Equal(t, "gift", f.find(title), title)
	}
}

func TestASplitSticks(t *testing.T) {
	f := setup(t)
	const expired = "Checkout gives 500 once a gift card has expired"
	f.add("gift", giftCard)
	id := f.add("gift", expired)
	f.add("split", roundedTax)
	f.move(id, "gift", "split", expired)

	require.Equal(t, "split", f.find(expired))
	require.Equal(t, "split", f.find("An expired gift card makes checkout give 500"))
	require.Equal(t, "gift", f.find(giftCard))
	require.Equal(t, "gift", f.find(giftCardAgain))
}

func TestTheLatestMoveOfIdenticalReportsWins(t *testing.T) {
	f := setup(t)
	f.add("first", giftCard)
	id := f.add("first", giftCard)
	f.add("second", roundedTax)
	for _, step := range [][2]string{{"first", "second"}, {"second", "first"}} {
		f.move(id, step[0], step[1], giftCard)
		require.Equal(t, step[1], f.find(giftCard))
		require.Equal(t, step[1], f.find(giftCardAgain))
	}
}

func TestForgettingLeavesNothingOfTheReportAndKeepsItsProblemAttractive(t *testing.T) {
	f := setup(t)
	ids := []string{f.add("gift", giftCard), f.add("gift", giftCard)}
	for i, want := range []string{"gift", ""} {
		f.exec("UPDATE reports SET rejected_at = now() WHERE id = $1", ids[i])
		require.NoError(t, dedupe.Forget(t.Context(), f.db.Queries, ids[i]))
		require.Zero(t, f.count("submission_id <> '' OR operation <> '' OR fingerprint <> '' OR profile <> ''"))
		require.Equal(t, want, f.find(giftCardAgain))
		require.Equal(t, want, f.find(giftCard))
	}
	require.Zero(t, f.count("true"))
}

func TestAnUpgradeSplitsNoProblem(t *testing.T) {
	f := setup(t)
	f.add("gift", giftCard)
	expired := f.add("tax", roundedTax)
	// The older matcher had other fingerprints, and read one report in a way that shares nothing with today's.
	f.exec("UPDATE exemplars SET version = $1, fingerprint = 'old'", match.Version-1)
	f.exec("UPDATE exemplars SET profile = $1 WHERE problem_id = 'gift'", doc("zzz").Profile.Encode())
	f.exec("DELETE FROM reports WHERE id = $1", expired)

	require.Equal(t, "gift", f.find(giftCardAgain))
	require.Equal(t, "tax", f.find(roundedAgain))
	require.Equal(t, "tax", f.find(roundedTax))
	require.Equal(t, 2, f.count(fmt.Sprint("version = ", match.Version)))
}

func TestAClosedProblemTakesOnlySureMatches(t *testing.T) {
	const vague, loosely = "Checkout returns 500", "500 for a cart of books and one prepaid card"
	for name, closed := range map[string]string{
		"fixed":   "status = 'resolved', resolution = 'fixed'",
		"ignored": "status = 'resolved', resolution = 'ignored'",
		"snoozed": `snooze = '{"until_spike": true}'`,
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.add("p", giftCard)
			for _, guess := range []string{vague, loosely} {
				found, err := f.index.Find(t.Context(), f.db.Queries, acme, doc(guess))
				require.NoError(t, err)
				require.Equal(t, "p", found.ProblemID, found.Reason)
				require.False(t, found.Sure, found.Reason)
			}
			f.add("p", vague)
			f.exec("UPDATE problems SET " + closed)
			require.Equal(t, "p", f.find(giftCard))
			require.Equal(t, "p", f.find(giftCardAgain))
			require.Empty(t, f.find(vague))
			require.Empty(t, f.find(loosely))
		})
	}
}

func TestALockedReportDoesNotKeepAForgottenExemplarsPlaceEmpty(t *testing.T) {
	f := setup(t)
	rejected, locked := f.add("gift", giftCard), f.add("gift", giftCard)
	f.add("gift", giftCard)
	f.exec("UPDATE reports SET rejected_at = now() WHERE id = $1", rejected)
	require.NoError(t, dedupe.Forget(t.Context(), f.db.Queries, rejected))
	require.NoError(t, f.db.InTx(t.Context(), func(q *store.Queries) error {
		_, err := q.Conn().Exec(t.Context(), "SELECT FROM reports WHERE id = $1 FOR UPDATE", locked)
		require.Equal(t, "gift", f.find(giftCard))
		return err
	}))
}

func TestAWorkerMissesNothingAfterPostgresHasCrashed(t *testing.T) {
	t.Parallel()
	// Postgres may run as another user, who cannot enter a test's own folder.
	dir, err := os.MkdirTemp("/tmp", "crash-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	server, err := postgres.Start(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	db, err := store.Open(t.Context(), server.URL())
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, migrations.Up(t.Context(), stdlib.OpenDBFromPool(db.Pool)))
	f := fixture{t, db, dedupe.New(nil, match.Fitted())}
	f.add("tax", roundedTax)
	require.Equal(t, "tax", f.find(roundedAgain))

	var backend int
	f.exec("CREATE UNLOGGED TABLE emptied_by_a_crash AS SELECT 1")
	require.NoError(t, db.Pool.QueryRow(t.Context(), "SELECT pg_backend_pid()").Scan(&backend))
	require.NoError(t, syscall.Kill(backend, syscall.SIGKILL))
	require.Eventually(t, func() (recovered bool) {
		db.Pool.Reset()
		err := db.Pool.QueryRow(t.Context(), "SELECT NOT EXISTS (SELECT FROM emptied_by_a_crash)").Scan(&recovered)
		return err == nil && recovered
	}, time.Minute, 20*time.Millisecond)

	// Recovery gives out again the numbers of transactions that had not reached the disk, which a worker has passed.
	f.add("gift", giftCard)
	f.exec("UPDATE exemplars SET written_by = (SELECT min(written_by) FROM exemplars)")
	require.Equal(t, "gift", f.find(giftCardAgain))
}
