package callid_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/domain"
	"earshot/internal/intake/callid"
)

func logOf(lines int) domain.Submission {
	var log strings.Builder
	for i := range lines {
		fmt.Fprintf(&log, "2027-01-02T18:00:00Z GET /v1/orders/ord_%08d answered in 12 ms\n", i)
	}
	return domain.Submission{Evidence: []domain.Evidence{{Content: log.String() + "X-Request-Id: Last-1"}}}
}

func TestALabelledIDIsNotCrowdedOutByOtherKeys(t *testing.T) {
	keys := callid.Quoted(logOf(100))
	assert.Len(t, keys, 16)
	assert.Equal(t, []string{"last-1", "ord_00000000"}, keys[:2])
}

func BenchmarkQuoted(b *testing.B) {
	for _, lines := range []int{5, 1000} {
		report := logOf(lines)
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			for b.Loop() {
				callid.Quoted(report)
			}
		})
	}
}
