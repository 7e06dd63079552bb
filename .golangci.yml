version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers of docs/architecture.md. Each rule denies the whole module, then allows its exceptions.
    depguard:
      rules:
        api:
          list-mode: lax
          files: ["${base-path}/api/**", "!$test"]
          allow: [earshot/api, earshot/internal, earshot/integrations]
          deny: [{pkg: earshot/, desc: api imports only internal and integrations}]
        workflows:
          list-mode: lax
          files: ["${base-path}/workflows/**", "!$test"]
          allow: [earshot/workflows, earshot/activities, earshot/internal/domain]
          deny: [{pkg: earshot/, desc: workflows imports only activities and domain types}]
        activities:
          list-mode: lax
          files: ["${base-path}/activities/**", "!$test"]
          allow: [earshot/activities, earshot/internal, earshot/integrations]
          deny: [{pkg: earshot/, desc: activities imports only internal and integrations}]
        delivery:
          list-mode: lax
          files: ["${base-path}/activities/delivery/**", "!$test"]
          deny:
            - {pkg: earshot/integrations, desc: the engine names no destination}
            - {pkg: earshot/activities/destinations, desc: the engine names no destination}
        decisions:
          list-mode: lax
          files: ["${base-path}/internal/score/**", "${base-path}/internal/redact/**", "${base-path}/internal/dedupe/match/**", "${base-path}/internal/domain/**", "!$test"]
          deny: [{pkg: earshot/internal/store, desc: a decision does no I/O}]
        examples:
          list-mode: lax
          files: ["${base-path}/examples/**"]
          deny: [{pkg: earshot/, desc: an example must work outside this module}]
        worker:
          list-mode: lax
          files: ["${base-path}/worker/**", "!$test"]
          allow: [earshot/worker, earshot/workflows, earshot/activities, earshot/internal]
          deny: [{pkg: earshot/, desc: "worker imports only workflows, activities and internal"}]
        integrations:
          list-mode: lax
          files: ["${base-path}/integrations/**", "!$test"]
          allow: [earshot/integrations, earshot/internal/domain]
          deny: [{pkg: earshot/, desc: integrations imports only domain types}]
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          allow: [earshot/internal, earshot/migrations]
          deny: [{pkg: earshot/, desc: internal imports no layer above it}]
        migrations:
          list-mode: lax
          files: ["${base-path}/migrations/**", "!$test"]
          deny: [{pkg: earshot/, desc: migrations imports nothing of Earshot's}]
        temporal-server:
          list-mode: lax
          files:
            - $all
            - "!${base-path}/cmd/earshot/**"
            - "!${base-path}/e2e/temporald/**"
            - "!${base-path}/internal/embedded/temporal/**"
          deny:
            - {pkg: go.temporal.io/server, desc: the server is slow to compile and link}
            - {pkg: earshot/internal/embedded/temporal$, desc: the server is slow to compile and link}
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
