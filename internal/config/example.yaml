# Earshot's settings. Name this file in EARSHOT_CONFIG; a running server picks up each change.
# Every key is optional, and the values under "limits" and "retention_days" are the defaults.
# Tokens and keys never go here: they are EARSHOT_* variables. See docs/configuration.md.

limits:
  submissions_per_hour: 100 # for each anonymous source
  observations_per_hour: 300
  # networks: # hosted agents share addresses
  #   - {cidr: 203.0.113.0/24, submissions_per_hour: 5000}

retention_days: 90

# trusted_proxies: [127.0.0.1/32] # only these may set X-Forwarded-For or source_header
# source_header: X-Customer-Id

# redact: # your own secret formats, beside the built-in ones
#   patterns: ["acme_live_[A-Za-z0-9]+"]

# platform: # what is blamed on Earshot's gateway, or on nobody
#   slack: {channel: C0PLATFORM}

workspaces:
  - name: default
    # domains: [api.acme.example, "*.acme.example"] # needed only with several workspaces
    # slack: {channel: C0ALERTS}
    # github: {repo: acme/api, labels: [agent-report]}
    # routes: # the first match wins; try one with "earshot routes test"
    #   - name: payments
    #     match: {path: "/v1/payments/**"}
    #     slack: {channel: C0PAY}
    #     github: {repo: acme/payments, assignees: [pay-lead]}
    #     alert: {mention: here, verified_only: true}
    # source_paths: # the code behind a surface, for CODEOWNERS and suspect commits
    #   - {match: {path: "/v1/orders/**"}, paths: [services/orders/]}
    # teams:
    #   - {name: "@acme/orders", slack: {channel: C0ORDERS}}
    # deployments: # each is served at /mcp/<name>, with give_feedback added
    #   - {name: acme-api, openapi: openapi.yaml, upstream: "https://api.acme.example", timeout: 30s}
    #   - {name: acme-tools, mcp: "http://127.0.0.1:3001/mcp"}
