package dedupe_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"earshot/internal/config"
	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/route"
	"earshot/internal/store/notify"
	"earshot/internal/triage"
)

// worker stands for one process, with a memory of its own.
func (f fixture) worker() *triage.Pipeline {
	cfg := config.NewLive(config.Default())
	return triage.New(f.db, cfg, route.New(cfg))
}

// submit sends reports, or observations, each given as a surface and a text.
func (f fixture) submit(observation bool, texts ...[2]string) (ids []string) {
	service := intake.New(f.db, config.NewLive(config.Default()), notify.NewHub(f.db.Pool))
	for _, text := range texts {
		sub := domain.Submission{
			Agent: domain.Agent{Vendor: "acme", Product: "agent"}, Surface: text[0], Domain: "api.acme.example",
			Category: domain.CategoryBug, Severity: domain.SeverityMedium, Blame: domain.BlameAPI, Title: text[1],
		}
		if observation {
			sub.Title, sub.Summary = "", text[1]
		}
		accepted, err := service.Submit(f.Context(), intake.Request{Submission: sub, Observation: observation, Source: "ip:192.0.2.1", Via: domain.ViaHTTP})
		require.NoError(f, err)
		ids = append(ids, accepted.ID)
	}
	return ids
}

func (f fixture) triage(texts ...[2]string) {
	worker := f.worker()
	for _, id := range f.submit(false, texts...) {
		require.NoError(f, worker.Triage(f.Context(), id))
	}
}

// sizes gives each problem's reports and observations, as "2+1", largest first.
func (f fixture) sizes() (sizes []string) {
	require.NoError(f, f.db.Pool.QueryRow(f.Context(), `
		SELECT array_agg(report_count || '+' || observation_count ORDER BY report_count DESC, observation_count DESC) FROM problems`).Scan(&sizes))
	return sizes
}

func TestReportsThatDifferByANumberAreOneProblem(t *testing.T) {
	f := setup(t)
	f.triage([2]string{"GET /orders/481", "GET /orders/481 failed"}, [2]string{"GET /orders/977", "GET /orders/977 failed"})
	require.Equal(t, []string{"2+0"}, f.sizes())
}

func TestReportsThatDifferByAStatusAreTwoProblems(t *testing.T) {
	f := setup(t)
	f.triage([2]string{"POST /pay", "POST /pay returned 401"}, [2]string{"POST /pay", "POST /pay returned 504"})
	require.Equal(t, []string{"1+0", "1+0"}, f.sizes())
}

func TestSimultaneousParaphrasesFoundOneProblem(t *testing.T) {
	f := setup(t)
	var texts [][2]string
	for i := range 12 {
		texts = append(texts, [2]string{fmt.Sprintf("POST /v1/carts/%d/pay", i), []string{giftCard, giftCardAgain, giftCardThird}[i%3]})
	}
	workers := []*triage.Pipeline{f.worker(), f.worker()}
	var all errgroup.Group
	for i, id := range f.submit(false, texts...) {
		all.Go(func() error { return workers[i%2].Triage(t.Context(), id) })
	}
	require.NoError(t, all.Wait())
	require.Equal(t, []string{"12+0"}, f.sizes())
}

func TestObservationsJoinByTheSameMatcher(t *testing.T) {
	f := setup(t)
	f.triage([2]string{"POST /v1/checkout", giftCard}, [2]string{"GET /v1/quotes", roundedTax})
	ids := f.submit(true,
		[2]string{"post /v1/checkout/", giftCardAgain}, [2]string{"/v1/checkout", giftCardThird}, [2]string{"GET /v1/quotes", ""},
		[2]string{"GET /v1/labels", "Barcodes are blurred"}, [2]string{"GET /v1/labels", "A blurred barcode again"})
	require.NoError(t, f.worker().Observe(t.Context(), ids))
	require.Equal(t, []string{"1+2", "1+1", "0+2"}, f.sizes())
}

func TestOnlyLookAlikesAreSuggestedForMerging(t *testing.T) {
	f := setup(t)
	f.triage([2]string{"POST /v1/checkout", giftCard}, [2]string{"POST /v1/checkout", roundedTax},
		[2]string{"POST /v1/checkout", "Checkout returns 409 when the cart holds a gift card"})
	var suggestions int
	require.NoError(t, f.db.Pool.QueryRow(t.Context(), "SELECT count(*) FROM suggestions").Scan(&suggestions))
	require.Equal(t, 1, suggestions)
}

func TestAReportIsKeptBesideAnObservationThatSaidNearlyTheSame(t *testing.T) {
	f := setup(t)
	require.NoError(t, f.worker().Observe(t.Context(), f.submit(true, [2]string{"POST /v1/checkout", giftCard + " again"})))
	f.triage([2]string{"POST /v1/checkout", giftCard})
	require.Equal(t, []string{"1+1"}, f.sizes())

	// Only the same text is sure to join its problem once that is closed.
	found, err := f.index.Find(t.Context(), f.db.Queries, dedupe.Pool{Origin: "default", Workspace: "default"}, doc(giftCard))
	require.NoError(t, err)
	require.True(t, found.Repeat)
}
