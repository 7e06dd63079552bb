workspaces:
  - name: acme
    slack: {channel: C0ALERTS}
    github: {repo: acme/api}
    teams:
      - {name: payments, slack: {channel: C0PAY}}
    steps:
      - {name: classify, task_queue: acme-triage, activity: ClassifyReport, timeout: 30s}
