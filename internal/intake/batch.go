package intake

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"earshot/internal/domain"
	"earshot/internal/store"
	"earshot/internal/store/notify"
)

// A process that freezes in a batch would otherwise keep its sources' budgets locked against every other process.
// And a plan that was made while there were few idempotency keys would go on scanning them all.
var batchTx = pgx.TxOptions{
	BeginQuery: fmt.Sprintf("BEGIN; SET LOCAL enable_seqscan = off; SET LOCAL idle_in_transaction_session_timeout = %d", StoreTimeout.Milliseconds()),
}

// store runs a batch's transaction and returns the outcome of each entry.
func (s *Service) store(ctx context.Context, entries []*entry) ([]outcome[Accepted], error) {
	var outcomes []outcome[Accepted]
	write := func(tx pgx.Tx) (err error) {
		outcomes, err = writeBatch(ctx, store.New(tx), entries)
		return err
	}
	err := pgx.BeginTxFunc(ctx, s.db.Pool, batchTx, write)
	// One caller can reach two processes from two addresses. The loser finds the winner's key on its second try.
	if store.ErrorCode(err) == pgerrcode.UniqueViolation {
		err = pgx.BeginTxFunc(ctx, s.db.Pool, batchTx, write)
	}
	stored := func(o outcome[Accepted]) bool { return o.err == nil && !o.value.Replayed }
	if err != nil || slices.ContainsFunc(outcomes, stored) {
		s.db.NoteWrite(err)
	}
	return outcomes, err
}

func writeBatch(ctx context.Context, q *store.Queries, entries []*entry) ([]outcome[Accepted], error) {
	// Budgets first: with a source's lock held, its keys cannot change.
	budgets, err := lockBudgets(ctx, q, entries)
	if err != nil {
		return nil, err
	}
	var keys [][]byte
	for _, e := range entries {
		if e.keyHash != nil {
			keys = append(keys, e.keyHash)
		}
	}
	usedKeys, err := findUsedKeys(ctx, q, keys)
	if err != nil {
		return nil, err
	}
	b := batch{budgets: budgets, usedKeys: usedKeys}
	outcomes := make([]outcome[Accepted], len(entries))
	for i, e := range entries {
		outcomes[i].value, outcomes[i].err = b.admit(e)
	}
	if len(b.rows.Ids) == 0 {
		return outcomes, nil
	}
	b.budgets.addTo(&b.rows)
	if err := q.StoreSubmissions(ctx, b.rows); err != nil {
		return nil, fmt.Errorf("insert submissions: %w", err)
	}
	if err := q.Notify(ctx, []string{notify.Outbox}); err != nil {
		return nil, fmt.Errorf("notify: %w", err)
	}
	return outcomes, nil
}

type batch struct {
	budgets  budgets
	usedKeys map[string]usedKey
	rows     store.StoreSubmissionsParams
}

// usedKey is the first use of an idempotency key.
type usedKey struct {
	bodyHash []byte
	accepted Accepted
}

// replay answers a later use of the key.
func (k usedKey) replay(bodyHash []byte) (Accepted, error) {
	if !bytes.Equal(k.bodyHash, bodyHash) {
		return Accepted{}, ErrConflict
	}
	k.accepted.Replayed = true
	return k.accepted, nil
}

func (b *batch) admit(e *entry) (Accepted, error) {
	if first, used := b.usedKeys[string(e.keyHash)]; used {
		return first.replay(e.bodyHash)
	}
	sortKey, err := b.budgets.spend(e)
	if err != nil {
		return Accepted{}, err
	}
	if e.keyHash != nil {
		b.usedKeys[string(e.keyHash)] = usedKey{e.bodyHash, e.accepted}
	}
	b.add(e, sortKey)
	return e.accepted, nil
}

func (b *batch) add(e *entry, sortKey time.Time) {
	r := &b.rows
	r.Ids = append(r.Ids, e.accepted.ID)
	r.Workspaces = append(r.Workspaces, e.workspace)
	r.Origins = append(r.Origins, e.origin)
	r.Sources = append(r.Sources, string(e.source))
	r.Vias = append(r.Vias, string(e.via))
	r.ReceivedAts = append(r.ReceivedAts, e.at)
	r.Bodies = append(r.Bodies, e.body)
	r.Gateways = append(r.Gateways, e.gateway)
	r.CallIds = append(r.CallIds, strings.Join(e.callIDs, " "))
	r.ReplyTos = append(r.ReplyTos, e.replyTo)
	r.Jobs = append(r.Jobs, string(e.job))
	r.Priorities = append(r.Priorities, int16(e.priority))
	r.SortKeys = append(r.SortKeys, sortKey)
	r.KeyHashes = append(r.KeyHashes, e.keyHash)
	r.BodyHashes = append(r.BodyHashes, e.bodyHash)
}

func findUsedKeys(ctx context.Context, q *store.Queries, keys [][]byte) (map[string]usedKey, error) {
	usedKeys := map[string]usedKey{}
	if len(keys) == 0 {
		return usedKeys, nil
	}
	rows, err := q.FindIdempotencyKeys(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("find idempotency keys: %w", err)
	}
	for _, row := range rows {
		accepted := Accepted{ID: row.SubmissionID, ReceiptID: domain.ReceiptID(row.SubmissionID)}
		if err := json.Unmarshal(row.EvidenceIds, &accepted.EvidenceIDs); err != nil {
			return nil, fmt.Errorf("read evidence ids: %w", err)
		}
		usedKeys[string(row.KeyHash)] = usedKey{row.BodyHash, accepted}
	}
	return usedKeys, nil
}
