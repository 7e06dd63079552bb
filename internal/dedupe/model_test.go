package dedupe_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe"
	"earshot/internal/dedupe/embedding/embeddingtest"
	"earshot/internal/dedupe/match"
	"earshot/internal/store"
)

func (f fixture) withModel() *dedupe.Index { return dedupe.New(embeddingtest.Model(f), match.Fitted()) }

func (f fixture) embedStored() {
	for {
		embedded, err := f.index.EmbedStored(f.Context(), f.db.Queries)
		require.NoError(f, err)
		if embedded == 0 {
			return
		}
	}
}

func (f fixture) read(index *dedupe.Index, title string) dedupe.Match {
	found, err := index.EmbedAndFind(f.Context(), f.db.Queries, acme, doc(title), func() dedupe.Requester { return dedupe.Requester{} })
	require.NoError(f, err)
	return found
}

func TestAVerdictDependsOnlyOnWhatIsStored(t *testing.T) {
	f := setup(t)
	f.index = f.withModel()
	f.add("gift", giftCard)
	f.add("tax", roundedTax)
	f.embedStored()
	before := f.read(f.index, giftCardThird)

	var junk []string
	for i := range 30 {
		junk = append(junk, f.add(fmt.Sprint("junk", i), fmt.Sprintf("Cheap gift cards for your cart at shop%c%c", 'a'+i/5, 'a'+i%5)))
	}
	f.embedStored()
	require.NotEqual(t, before, f.read(f.index, giftCardThird))
	require.Equal(t, f.read(f.withModel(), giftCardThird), f.read(f.index, giftCardThird), "a new worker agrees")

	// A third each is rejected by report, rejected by problem, and deleted.
	for i, id := range junk[:10] {
		f.exec("UPDATE reports SET rejected_at = now() WHERE id = $1", id)
		require.NoError(t, dedupe.Forget(t.Context(), f.db.Queries, id))
		f.exec("UPDATE problems SET status = 'resolved', resolution = 'rejected' WHERE id = $1", fmt.Sprint("junk", 10+i))
		f.exec("DELETE FROM reports WHERE id = $1", junk[20+i])
		f.exec("DELETE FROM problems WHERE id = $1", fmt.Sprint("junk", 20+i))
	}
	require.Equal(t, before, f.read(f.index, giftCardThird))
}

func TestAnEmbeddingGoesWithItsReport(t *testing.T) {
	f := setup(t)
	deleted, rejected := f.add("gift", giftCard), f.add("tax", roundedTax)
	f.index = f.withModel()
	f.embedStored()
	require.Equal(t, 2, f.count(fmt.Sprint("length(embedding) = ", match.Dimensions)))

	f.exec("DELETE FROM reports WHERE id = $1", deleted)
	f.exec("UPDATE reports SET rejected_at = now() WHERE id = $1", rejected)
	require.NoError(t, dedupe.Forget(t.Context(), f.db.Queries, rejected))
	f.embedStored()
	require.Zero(t, f.count("embedding <> ''"))
	found := f.read(f.index, giftCardAgain)
	require.Equal(t, "gift", found.ProblemID)
	require.Contains(t, found.Reason, "by words alone")
}

func TestARepeatedTextIsNotEmbedded(t *testing.T) {
	f := setup(t)
	f.add("gift", giftCard+" in order 481")
	found, err := f.withModel().EmbedAndFind(t.Context(), f.db.Queries, acme, doc(giftCard+" in order 977"), func() dedupe.Requester {
		t.Error("it asked for the model")
		return dedupe.Requester{}
	})
	require.NoError(t, err)
	require.True(t, found.Repeat)
}

func TestAProblemOfTheReleasedMatcherStillAttractsItsReports(t *testing.T) {
	profile, err := os.ReadFile("testdata/gift-card-version-2.profile")
	require.NoError(t, err)
	for name, expired := range map[string]bool{"with its report": false, "whose report has expired": true} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.add("gift", giftCard)
			if expired {
				f.exec("DELETE FROM reports")
			}
			f.exec("UPDATE exemplars SET version = 2, fingerprint = 'old', profile = $1, embedding = NULL", profile)
			// Inside a transaction nothing is remade.
			require.NoError(t, f.db.InTx(t.Context(), func(q *store.Queries) error {
				require.Equal(t, "gift", f.findIn(q, acme, giftCardAgain))
				return nil
			}))
			f.index = f.withModel()
			f.embedStored()
			require.Equal(t, !expired, f.count("embedding <> ''") == 1)
			require.True(t, f.read(f.index, giftCard).Sure)
			require.Equal(t, "gift", f.read(f.index, giftCardAgain).ProblemID)
			require.Empty(t, f.read(f.index, roundedTax).ProblemID)
		})
	}
}
