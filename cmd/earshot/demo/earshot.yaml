# The demo's three fictional products. With no Slack or GitHub token, every message is a preview.
platform:
  slack: {channel: C0PLATFORM}
workspaces:
  - name: larkpay
    domains: [api.larkpay.example, api.example.com]
    slack: {channel: C0LARKPAY}
    github: {repo: larkpay/api, labels: [agent-report]}
    routes:
      - name: payments
        team: Payments
        match: {path: ["/v1/charges/**", "/v1/refunds/**", "/v1/orders/**"]}
        slack: {channel: C0PAYMENTS}
        github: {repo: larkpay/payments, labels: [agent-report, payments]}
        alert: {mention: here}
      - name: billing
        team: Billing
        match: {path: ["/v1/invoices/**", "/v1/subscriptions/**"]}
        slack: {channel: C0BILLING}
      - name: core
        team: Core API
        match: {path: "/v1/**"}
  - name: postwren
    domains: [api.postwren.example]
    slack: {channel: C0POSTWREN}
    github: {repo: postwren/api}
    routes:
      - name: sending
        team: Delivery
        match: {path: "/v3/messages/**"}
        alert: {min_sources: 2}
      - name: content
        team: Content
        match: {path: "/v3/**"}
  - name: wayfind
    domains: [api.wayfind.example]
    slack: {channel: C0WAYFIND}
    github: {repo: wayfind/api}
    routes:
      - name: search
        team: Search
        match: {path: "/v2/geocode/**"}
      - name: routing
        team: Routing
        match: {path: "/v2/routes/**"}
      - name: tiles
        team: Maps
        match: {path: "/v2/tiles/**"}
        github: {repo: wayfind/open-tiles}
