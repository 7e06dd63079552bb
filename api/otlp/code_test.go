package otlp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheErrorCodeSeparatesFaultsThatShareAStatus(t *testing.T) {
	for _, codes := range [][2]string{{"ledger_locked", "card_vault_down"}, {"E1001", "E1002"}} {
		t.Run(codes[0], func(t *testing.T) {
			s := newSite(t)
			for i := range 6 {
				s.export(span("500", withID(fmt.Sprint("req_code", i)), "error.type="+codes[i%2]))
			}
			s.work()
			require.Equal(t, 2, s.Count("SELECT count(*) FROM problems WHERE observation_count = 3"))
			var problemIDs []string
			for i := range 4 {
				_, problemID := s.File(outage(fmt.Sprint("req_code", i)))
				assert.Equal(t, 1, s.Count("SELECT count(*) FROM problems WHERE id = $1 AND error_code = $2", problemID, codes[i%2]), i)
				problemIDs = append(problemIDs, problemID)
			}
			assert.Equal(t, problemIDs[:2], problemIDs[2:])
		})
	}
}
