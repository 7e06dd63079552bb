package protocol

// SampleDomain is the domain that SampleReport is about.
const SampleDomain = "api.example.com"

// SampleReport is a first report for a newcomer to send, indented to follow "curl -d".
const SampleReport = `{
      "reporter": {"agent_vendor": "example", "agent_product": "curl"},
      "subject": {"surface": "POST /v1/orders", "domain": "` + SampleDomain + `"},
      "signal": {"category": "bug", "severity": "critical", "confidence": 0.9},
      "content": {"title": "Creating an order returns 500",
        "summary": "Expected 201 with the new order. Got 500 internal_error whenever currency is EUR."}}`
