-- +goose Up

-- Ids sort by time (domain.NewID), hence the byte-order collation. The workspace '*' is the whole installation.
-- The tables that grow with every submission have no foreign keys: each would cost a lookup and a row lock on
-- the hot path, and retention empties them in batches anyway.

CREATE TABLE installation (
    workspace text PRIMARY KEY DEFAULT '*' CONSTRAINT installation_is_one CHECK (workspace = '*'),
    -- Keys markers and hashes. It lives here so that they survive a restore.
    secret    bytea NOT NULL DEFAULT sha256((gen_random_uuid()::text || gen_random_uuid()::text || gen_random_uuid()::text)::bytea),
    -- What predates a restore may have been published after its backup was made.
    restored_at timestamptz NOT NULL DEFAULT 'epoch',
    -- The transaction that wrote this row. A restore writes it again under another, which is how one is noticed.
    written_by  text NOT NULL DEFAULT pg_current_xact_id()::xid::text
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE reports (
    id                text COLLATE "C" PRIMARY KEY,
    -- Who handles it, and whom it was meant for. They differ when blame sends it to the platform.
    workspace         text NOT NULL,
    origin            text NOT NULL,
    source            text NOT NULL,
    via               text NOT NULL,
    received_at       timestamptz NOT NULL,
    body              jsonb NOT NULL,
    gateway           jsonb,

    -- Triage fills these in. Lists read title, agent and category without loading the evidence.
    triaged_at        timestamptz,
    problem_id        text COLLATE "C",
    title             text NOT NULL DEFAULT '',
    agent             text NOT NULL DEFAULT '',
    category          text NOT NULL DEFAULT '',
    operation         text NOT NULL DEFAULT '',
    score             double precision NOT NULL DEFAULT 0,
    criticality       smallint NOT NULL DEFAULT 0,
    assessment        jsonb,
    -- How many pieces of evidence the assessment saw.
    assessed_evidence integer NOT NULL DEFAULT 0,
    grouping_reason   text NOT NULL DEFAULT '',
    resembles         jsonb,

    -- Empty while the report follows its problem.
    status            text NOT NULL DEFAULT '' CONSTRAINT report_status CHECK (status IN ('', 'open', 'reviewed', 'resolved')),
    rejected_at       timestamptz,
    rejection_reason  text NOT NULL DEFAULT '',
    evidence_request  jsonb,
    -- The request's deadline, where the sweep can index it.
    evidence_due_at   timestamptz
);
-- Partial, so that intake writes the primary key alone.
CREATE INDEX reports_by_problem ON reports (problem_id, id) WHERE problem_id IS NOT NULL;
CREATE INDEX reports_by_workspace ON reports (workspace, id) WHERE triaged_at IS NOT NULL;
CREATE INDEX reports_by_source ON reports (source, id) WHERE triaged_at IS NOT NULL;
CREATE INDEX reports_by_agent ON reports (lower(agent), id) WHERE triaged_at IS NOT NULL;
CREATE INDEX reports_by_operation ON reports (lower(operation), id) WHERE triaged_at IS NOT NULL;
CREATE INDEX reports_by_category ON reports (category, id) WHERE triaged_at IS NOT NULL;
CREATE INDEX reports_with_own_status ON reports (id) WHERE status <> '' OR rejected_at IS NOT NULL;
CREATE INDEX reports_critical ON reports (id) WHERE criticality > 0;
CREATE INDEX reports_awaiting_evidence ON reports (evidence_due_at) WHERE evidence_due_at IS NOT NULL;
CREATE INDEX reports_asked_by_problem ON reports (problem_id, evidence_due_at) WHERE evidence_due_at IS NOT NULL;

CREATE TABLE report_words (
    report_id text COLLATE "C" PRIMARY KEY,
    workspace text NOT NULL,
    words     tsvector NOT NULL
);
CREATE INDEX report_words_search ON report_words USING gin (words);

CREATE TABLE observations (
    id          text COLLATE "C" PRIMARY KEY,
    workspace   text NOT NULL,
    origin      text NOT NULL,
    source      text NOT NULL,
    via         text NOT NULL,
    received_at timestamptz NOT NULL,
    body        jsonb NOT NULL,
    gateway     jsonb,
    triaged_at  timestamptz,
    -- Null after triage when its source is blocked, or when it is a call with a 4xx that no agent has complained of.
    problem_id  text COLLATE "C"
);
CREATE INDEX observations_by_problem ON observations (problem_id) WHERE problem_id IS NOT NULL;

CREATE TABLE outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace  text NOT NULL,
    job        text NOT NULL,
    subject_id text COLLATE "C" NOT NULL,
    payload    jsonb,
    priority   smallint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Its place in the queue: the time of arrival, pushed back by how much its source has sent this hour.
    turn       timestamptz NOT NULL DEFAULT now(),
    -- In the future while a worker holds it, or after a failure.
    ready_at   timestamptz NOT NULL DEFAULT '-infinity',
    failures   integer NOT NULL DEFAULT 0,
    error      text NOT NULL DEFAULT ''
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
CREATE INDEX outbox_queue ON outbox ((job = 'observe'), workspace, priority, turn);
CREATE INDEX outbox_by_subject ON outbox (subject_id);

CREATE TABLE problems (
    id                text COLLATE "C" PRIMARY KEY,
    workspace         text NOT NULL,
    origin            text NOT NULL,
    -- A problem that was handed over attracts its origin's reports whatever they blame.
    handed_over       boolean NOT NULL DEFAULT false,
    version           bigint NOT NULL DEFAULT 0,
    -- It holds only failed calls that the gateway recorded, and stays out of lists until they spike or an agent speaks.
    latent            boolean NOT NULL DEFAULT false,

    status            text NOT NULL DEFAULT 'open' CONSTRAINT problem_status CHECK (status IN ('open', 'reviewed', 'resolved')),
    resolution        text NOT NULL DEFAULT '' CONSTRAINT problem_resolution CHECK (resolution IN ('', 'fixed', 'ignored', 'rejected', 'merged')),
    resolved_at       timestamptz,
    -- From when a report counts as a regression. It is in the future while the fix awaits a release.
    fixed_from        timestamptz,
    fixed_in          text NOT NULL DEFAULT '',
    merged_into       text NOT NULL DEFAULT '',
    accepted_at       timestamptz,
    -- The text that an operator accepted, which is all that a public repository may show.
    accepted_report   text NOT NULL DEFAULT '',
    snooze            jsonb,
    workaround        text NOT NULL DEFAULT '',
    -- Passed on to the next agents that report the problem.
    evidence_request  jsonb,
    last_action       text NOT NULL DEFAULT '',

    -- Its first report and its best. Both are empty while it has only observations.
    founder_id        text NOT NULL DEFAULT '',
    best_id           text NOT NULL DEFAULT '',
    title             text NOT NULL DEFAULT '',
    category          text NOT NULL DEFAULT '',
    operation         text NOT NULL DEFAULT '',
    -- The HTTP status that its reports are about, or 0.
    status_code       integer NOT NULL DEFAULT 0,
    score             double precision NOT NULL DEFAULT 0,
    -- The best score among its reports of a defect.
    defect_score      double precision NOT NULL DEFAULT 0,
    criticality       smallint NOT NULL DEFAULT 0,
    critical_reason   text NOT NULL DEFAULT '',
    critical_at       timestamptz,
    -- Whether the gateway has seen a 5xx or a timeout.
    outage            boolean NOT NULL DEFAULT false,

    report_count      bigint NOT NULL DEFAULT 0,
    observation_count bigint NOT NULL DEFAULT 0,
    source_count      bigint NOT NULL DEFAULT 0,
    -- How much of those counts retention has deleted, and the time of the last that it did.
    expired_reports      bigint NOT NULL DEFAULT 0,
    expired_observations bigint NOT NULL DEFAULT 0,
    expired_until     timestamptz NOT NULL DEFAULT 'epoch',
    agents            text[] NOT NULL DEFAULT '{}',
    first_seen        timestamptz NOT NULL,
    last_seen         timestamptz NOT NULL,
    -- When it last gained a source or came back. Rank uses this, so repeating a report lifts nothing.
    spread_at         timestamptz NOT NULL,
    pulse             jsonb NOT NULL DEFAULT '{}',
    rank              double precision NOT NULL DEFAULT 0,

    route             jsonb NOT NULL DEFAULT '{}',
    suspect           jsonb,
    -- Set when it appears or regresses, until the release before that time has been looked into.
    suspect_since     timestamptz,
    CONSTRAINT problem_resolved CHECK ((status = 'resolved') = (resolution <> ''))
) WITH (fillfactor = 80);
CREATE INDEX problems_by_rank ON problems (rank, id);
CREATE INDEX problems_by_operation ON problems (origin, operation, status_code);
CREATE INDEX problems_merged ON problems (merged_into) WHERE merged_into <> '';
CREATE INDEX problems_snoozed ON problems (id) WHERE snooze IS NOT NULL;
CREATE INDEX problems_awaiting_release ON problems (workspace) WHERE resolution = 'fixed' AND fixed_in = '';
CREATE INDEX problems_in_inbox ON problems (workspace) WHERE status = 'open' AND snooze IS NULL AND NOT latent;
CREATE INDEX problems_founded ON problems (first_seen) INCLUDE (workspace) WHERE founder_id <> '' AND resolution <> 'merged';
CREATE INDEX problems_fixed ON problems (resolved_at) INCLUDE (workspace, first_seen) WHERE resolution = 'fixed';
CREATE INDEX problems_awaiting_suspect ON problems (workspace, suspect_since) WHERE suspect_since IS NOT NULL;

CREATE TABLE problem_sources (
    problem_id text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    party      text NOT NULL,
    source     text NOT NULL,
    workspace  text NOT NULL,
    -- Whether it has sent a report, and a critical one: such a source can be charged for an issue, or an alert.
    reported   boolean NOT NULL,
    critical   boolean NOT NULL,
    last_seen  timestamptz NOT NULL,
    PRIMARY KEY (problem_id, party, source)
) WITH (fillfactor = 80);
CREATE INDEX problem_sources_by_source ON problem_sources (source);

CREATE TABLE problem_hours (
    problem_id   text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    hour         timestamptz NOT NULL,
    workspace    text NOT NULL,
    reports      integer NOT NULL,
    observations integer NOT NULL,
    PRIMARY KEY (problem_id, hour)
) WITH (fillfactor = 80);

-- Pairs of problems that may be one. Each pair is stored once, lesser id first.
CREATE TABLE suggestions (
    problem_id text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    other_id   text COLLATE "C" NOT NULL REFERENCES problems ON DELETE CASCADE,
    workspace  text NOT NULL,
    score      double precision NOT NULL,
    reason     text NOT NULL,
    -- An operator split them, so they are not suggested again.
    dismissed  boolean NOT NULL DEFAULT false,
    PRIMARY KEY (problem_id, other_id),
    CONSTRAINT suggestion_order CHECK (problem_id < other_id)
);
CREATE INDEX suggestions_by_other ON suggestions (other_id);

-- Timelines and the audit log. Detail is Earshot's or an operator's words, never an agent's.
CREATE TABLE events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace  text NOT NULL,
    problem_id text COLLATE "C" NOT NULL DEFAULT '',
    report_id  text COLLATE "C" NOT NULL DEFAULT '',
    at         timestamptz NOT NULL,
    kind       text NOT NULL,
    actor      text NOT NULL DEFAULT '',
    detail     text NOT NULL DEFAULT '',
    -- Whether the problem's thread and issue are told.
    announce   boolean NOT NULL DEFAULT false
);
CREATE INDEX events_by_problem ON events (problem_id, id);
CREATE INDEX events_audited ON events (id) WHERE actor <> '';
CREATE INDEX events_by_report ON events (report_id, id) WHERE report_id <> '';

CREATE TABLE releases (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace   text NOT NULL,
    version     text NOT NULL,
    commit      text NOT NULL,
    environment text NOT NULL,
    released_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX releases_once ON releases (workspace, environment, version, commit);
CREATE INDEX releases_by_time ON releases (workspace, environment, released_at);

CREATE TABLE tokens (
    id         text COLLATE "C" PRIMARY KEY,
    workspace  text NOT NULL,
    name       text NOT NULL,
    -- An operator's role, or 'agent'.
    role       text NOT NULL CONSTRAINT token_role CHECK (role IN ('viewer', 'operator', 'admin', 'agent')),
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
-- The audit log knows a token by its name.
CREATE UNIQUE INDEX tokens_by_name ON tokens (workspace, lower(name)) WHERE revoked_at IS NULL;

-- Browser sessions, and the one-time links that start them. Only the browser or the link holds the secret.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    workspace  text NOT NULL DEFAULT '*',
    is_link    boolean NOT NULL,
    -- The token or identity that signed in, encrypted under the secret. It is checked again on every request.
    sealed     bytea NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- Holds a row once a server has printed its welcome link.
CREATE TABLE first_start (
    workspace text PRIMARY KEY DEFAULT '*'
);

CREATE TABLE blocked_sources (
    workspace  text NOT NULL,
    source     text NOT NULL,
    reason     text NOT NULL,
    blocked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source, workspace)
);

-- What each source has spent in its current window. Its row's lock orders a source's submissions across processes.
CREATE TABLE budgets (
    source       text COLLATE "C" PRIMARY KEY,
    workspace    text NOT NULL DEFAULT '*',
    opened_at    timestamptz NOT NULL DEFAULT 'epoch',
    submissions  integer NOT NULL DEFAULT 0,
    observations integer NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

-- Both hashes are keyed: the first of the caller and its key, the second of what it sent.
CREATE TABLE idempotency_keys (
    key_hash      bytea PRIMARY KEY,
    workspace     text NOT NULL,
    body_hash     bytea NOT NULL,
    submission_id text COLLATE "C" NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);
