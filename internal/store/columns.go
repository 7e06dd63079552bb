package store

import "encoding/json"

// Columns are some of a row's, by name, as Postgres writes them in JSON.
type Columns map[string]json.RawMessage
