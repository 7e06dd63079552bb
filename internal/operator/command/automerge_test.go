package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"earshot/internal/dedupe"
	"earshot/internal/dedupe/embedding/embeddingtest"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

func account(title, summary string) intake.Request {
	req := bug("payments")
	req.Submission.Title, req.Submission.Summary, req.Submission.Evidence = title, summary, nil
	return req
}

var (
	chargedTwice = account("Customer is charged twice", "Retrying a payment with the same idempotency key makes a duplicate charge on the card.")
	billedDouble = account("Double billing on retry", "The buyer's card was billed two times after I resent the payment, so idempotency is not honoured.")
)

// fileApart files two accounts of one fault with a matcher that joins nothing, and then brings in the local model.
func fileApart(t *testing.T, d *commandtest.Installation) (first, second, secondReport string) {
	t.Helper()
	strict := *match.Fitted()
	strict.WordsOnly.Join = 100
	d.Pipeline.UseIndex(dedupe.New(nil, &strict))
	_, first = d.File(chargedTwice)
	secondReport, second = d.File(billedDouble)
	require.NotEqual(t, first, second)
	d.Pipeline.UseIndex(dedupe.New(embeddingtest.Model(t), match.Fitted()))
	return first, second, secondReport
}

func regroup(t *testing.T, d *commandtest.Installation) {
	t.Helper()
	for more := true; more; {
		var err error
		more, err = d.Commands.Regroup(t.Context())
		require.NoError(t, err)
	}
}

func TestUntouchedProblemsMergeWhenTheModelArrives(t *testing.T) {
	d := open(t)
	_, other := d.File(bug("orders"))
	first, second, report := fileApart(t, d)
	regroup(t, d)

	require.Equal(t, first, d.Problem(second).MergedInto)
	require.Equal(t, domain.ReceiptDuplicate, d.Receipt(report).Status)
	require.Equal(t, first, *d.Receipt(report).DuplicateOf)
	require.Empty(t, d.Problem(other).MergedInto)
	_, joined := d.File(billedDouble)
	require.Equal(t, first, joined)

	split := d.Run(cmd{Action: command.SplitReport, ID: report}).ProblemID
	d.Exec("UPDATE exemplars SET reconsider = true")
	regroup(t, d)
	require.Empty(t, d.Problem(split).MergedInto, "an operator's split stands")
	require.Empty(t, d.Problem(first).MergedInto)
	require.Empty(t, d.Problem(split).Suggestions)
}

func TestAProblemThatSomebodyActedOnIsOnlySuggested(t *testing.T) {
	for _, action := range []cmd{
		{Action: command.AcceptProblem}, {Action: command.Ignore}, {Action: command.SetWorkaround, Text: "Do not retry"},
	} {
		t.Run(string(action.Action), func(t *testing.T) {
			d := open(t)
			first, second, _ := fileApart(t, d)
			action.ID = first
			d.Run(action)
			d.Exec("DELETE FROM suggestions")
			regroup(t, d)
			require.Zero(t, d.Count("SELECT count(*) FROM problems WHERE merged_into <> ''"))
			require.Equal(t, 1, d.Count("SELECT count(*) FROM suggestions WHERE other_id = $1 AND NOT automatic", second))
		})
	}
}

func TestAnAutomaticMergeCanBeUndoneAndStaysUndone(t *testing.T) {
	d := open(t)
	d.File(bug("orders"))
	first, second, report := fileApart(t, d)
	regroup(t, d)
	require.Equal(t, first, d.Problem(second).MergedInto)

	d.Run(cmd{Action: command.UndoProblem, ID: second})
	d.Exec("UPDATE exemplars SET reconsider = true")
	regroup(t, d)
	require.Equal(t, second, *d.Receipt(report).ProblemID)
	_, joined := d.File(billedDouble)
	require.Equal(t, second, joined)
}

func TestAMergedProblemAttractsEachOfItsFaultsAfterAFirstReportIsRejected(t *testing.T) {
	for name, repeatedBefore := range map[string]bool{"repeated before the merge": true, "repeated after it": false} {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			_, survivor := d.File(bug("orders"))
			d.File(bug("orders"))
			first, merged := d.File(bug("refunds"))
			if repeatedBefore {
				d.File(bug("refunds"))
			}
			d.Run(cmd{Action: command.Merge, ID: merged, Into: survivor})
			if !repeatedBefore {
				d.File(bug("refunds"))
			}
			d.Run(cmd{Action: command.RejectReport, ID: first})
			_, joined := d.File(bug("refunds"))
			require.Equal(t, survivor, joined)
		})
	}
}
