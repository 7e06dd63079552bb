version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: internal/store/queries
    gen:
      go:
        package: store
        out: internal/store
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_sqlc_version: true
        omit_unused_structs: true
        query_parameter_limit: 3
        initialisms: [id, url]
        rename: {text_fixed: TextFrozen, assigned: FollowedUp}
        overrides:
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
          - {db_type: interval, go_type: time.Duration}
          - {db_type: pg_catalog.interval, go_type: time.Duration}
          - {db_type: tsvector, go_type: string}
          - {column: "*.source", go_type: earshot/internal/domain.Source}
          - {column: "*.via", go_type: earshot/internal/domain.Via}
          - {column: "*.criticality", go_type: earshot/internal/domain.Criticality}
          - {column: "*.category", go_type: earshot/internal/domain.Category}
          - {column: "*.destination", go_type: earshot/internal/domain.Destination}
          - {column: "*.gateway", go_type: {import: earshot/internal/domain, type: GatewayRecord, pointer: true}}
          - {column: "*.evidence_request", go_type: {import: earshot/internal/domain, type: EvidenceRequest, pointer: true}}
          - {column: reports.body, go_type: earshot/internal/domain.Submission}
          - {column: reports.status, go_type: earshot/internal/domain.Status}
          - {column: reports.assessment, go_type: {import: earshot/internal/domain, type: Assessment, pointer: true}}
          - {column: reports.resembles, go_type: {import: earshot/internal/domain, type: Similar, slice: true}}
          - {column: reports.steps, go_type: {import: earshot/internal/domain, type: StepOutcome, slice: true}}
          - {column: reports.opinion, go_type: {import: earshot/internal/domain, type: Opinion, pointer: true}}
          - {column: problems.adjustment, go_type: earshot/internal/domain.Adjustment}
          - {column: observations.body, go_type: earshot/internal/domain.Submission}
          - {column: outbox.job, go_type: earshot/internal/domain.Job}
          - {column: outbox.priority, go_type: earshot/internal/domain.OutboxPriority}
          - {column: outbox.payload, go_type: {import: earshot/internal/domain, type: EvidenceAsk, pointer: true}}
          - {column: problems.status, go_type: earshot/internal/domain.Status}
          - {column: problems.priority, go_type: earshot/internal/domain.Priority}
          - {column: problems.resolution, go_type: earshot/internal/domain.Resolution}
          - {column: problems.accepted_extent, go_type: earshot/internal/domain.Extent}
          - {column: problems.snooze, go_type: {import: earshot/internal/domain, type: Snooze, pointer: true}}
          - {column: problems.rate, go_type: earshot/internal/domain.Rate}
          - {column: problems.route, go_type: earshot/internal/domain.Route}
          - {column: problems.suspect, go_type: {import: earshot/internal/domain, type: Suspect, pointer: true}}
          - {column: events.kind, go_type: earshot/internal/domain.EventKind}
          - {column: events.topic, go_type: earshot/internal/domain.Topic}
          - {column: deliveries.state, go_type: earshot/internal/domain.DeliveryState}
          - {column: digests.kind, go_type: earshot/internal/domain.DigestKind}
          - {column: digests.route, go_type: earshot/internal/domain.Route}
          - {column: deliveries.content, go_type: encoding/json.RawMessage}
          - {column: deliveries.issue_sync, go_type: {import: earshot/internal/domain, type: IssueSync, pointer: true}}
          - {column: deliveries.intent, go_type: {import: earshot/internal/domain, type: Intent, pointer: true}}
          - {column: changed_rows.key, go_type: {type: Columns}}
          - {column: changed_rows.original, go_type: {type: Columns}}
          - {column: changed_rows.changes, go_type: {type: Columns}}
          - {column: github_events.event, go_type: {import: earshot/internal/domain, type: GitHubEvent, pointer: true}}
          - {column: release_commits.commits, go_type: {import: earshot/internal/domain, type: Commit, slice: true}}
