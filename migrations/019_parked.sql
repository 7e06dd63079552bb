-- +goose Up

-- Every sweep looks for parked entries, which must not mean reading a whole backlog.
CREATE INDEX outbox_parked ON outbox (id) WHERE failures >= 5;
