# The demo's week. Times are ages: "from: 30h" began 30 hours ago. Each wording is a title and a summary.

public_repositories: [wayfind/open-tiles]

releases:
  - {at: 150h, workspace: larkpay, version: v4.16.2}
  - {at: 118h, workspace: postwren, version: "3.9.0"}
  - {at: 96h, workspace: larkpay, version: v4.17.0}
  - {at: 62h, workspace: wayfind, version: "2.4.1"}
  - {at: 21h, workspace: larkpay, version: v4.18.0}

faults:
  - workspace: larkpay
    surface: POST /v1/charges
    category: bug
    severity: critical
    sources: 34
    bursts: [{from: 20h30m, to: 17h, reports: 70, observations: 40}, {from: 17h, to: 10m, reports: 38, observations: 24}]
    tool: {name: create_charge, category: error_response, status: 500, calls: 1900}
    wordings:
      - [Creating a charge returns 500 when the currency is JPY, "Expected 201 with the new charge. Got 500 amount_conversion_failed for every charge in JPY; the same request in USD succeeds."]
      - [500 amount_conversion_failed for charges in JPY, "Expected a charge of 1200 JPY to be created. Got 500 amount_conversion_failed on three attempts with fresh idempotency keys."]
      - [JPY charges fail with an internal server error, "Creating a charge in JPY returns 500 amount_conversion_failed. It worked yesterday, and EUR still does."]
    hypothesis: Zero-decimal currencies may be divided by 100 somewhere on the way to the ledger.
    evidence:
      - type: http_summary
        content: |
          POST /v1/charges
          Authorization: Bearer demo0not0a0real0key0123456789
          {"amount": 1200, "currency": "JPY", "source": "tok_visa"}

          HTTP/1.1 500 Internal Server Error
          {"error": {"code": "amount_conversion_failed", "request_id": "req_7Hq2"}}
      - type: repro_steps
        content: |
          1. Create a card token with POST /v1/tokens
          2. POST /v1/charges with amount 1200 and currency JPY
          3. Repeat with currency USD, which returns 201

  - workspace: larkpay
    surface: GET /v1/subscriptions
    category: bug
    severity: high
    sources: 11
    bursts: [{from: 164h, to: 125h, reports: 19, observations: 10}, {from: 19h, to: 1h, reports: 9}]
    decisions: [{at: 156h, do: accept}, {at: 121h, do: resolve}]
    wordings:
      - [The second page of subscriptions repeats the first, "Expected starting_after to return the next subscriptions. Got the same first page again, with has_more true, so paging never ends."]
      - [Paging through subscriptions never ends, "starting_after is ignored: every page of subscriptions is the same first page and has_more stays true."]
    evidence:
      - {type: log_excerpt, content: "page 1: 100 subscriptions, last sub_91KD\npage 2: 100 subscriptions, last sub_91KD\npage 3: 100 subscriptions, last sub_91KD\nERROR giving up: the cursor did not advance"}

  - workspace: larkpay
    surface: GET /v1/invoices/{id}
    category: docs_mismatch
    severity: medium
    sources: 14
    bursts: [{from: 160h, to: 3h, reports: 31, observations: 22}]
    decisions: [{at: 130h, do: workaround, text: "Read due_date as Unix seconds, in UTC."}]
    wordings:
      - ["due_date is a Unix timestamp, not the documented ISO date", "Expected due_date as an ISO 8601 string, as the reference says. Got an integer, which broke date parsing."]
      - [Invoice due_date is an integer but the docs say ISO 8601, "The reference shows due_date as an ISO 8601 string. The response has an integer Unix timestamp."]
    evidence:
      - {type: http_summary, content: "GET /v1/invoices/in_4821\n\nHTTP/1.1 200 OK\n{\"id\": \"in_4821\", \"status\": \"open\", \"due_date\": 1798761600}"}

  - workspace: larkpay
    surface: POST /v1/refunds
    category: bug
    severity: high
    sources: 5
    bursts: [{from: 44h, to: 2h, reports: 8}]
    wordings:
      - [A retried refund is paid out twice, "Expected the same Idempotency-Key to return the first refund. Got a second refund with a new id, and the balance fell twice."]
      - [Idempotency-Key is ignored on refunds, "Sending a refund again with the same Idempotency-Key created a second refund with a new id."]
    evidence:
      - {type: repro_steps, content: "1. POST /v1/refunds with Idempotency-Key k1\n2. Send the same request again\n3. GET /v1/refunds lists both"}

  - workspace: larkpay
    surface: POST /v1/charges/{id}/refund
    category: bug
    severity: medium
    sources: 2
    bursts: [{from: 9h, to: 4h, reports: 2}]
    wordings:
      - [The older refund call credits the customer twice, "I sent the refund again with the same Idempotency-Key after a lost connection. The statement shows a second refund."]

  - workspace: larkpay
    surface: GET /v1/disputes
    category: bug
    severity: high
    sources: 5
    bursts: [{from: 4h, to: 15m, reports: 7, observations: 4}]
    tool: {name: list_disputes, category: error_response, status: 503, calls: 420}
    wordings:
      - [Listing disputes with expand=charge returns 503, "Expected the disputes with their charges. Got 503 overloaded whenever expand is set; without it the list works."]

  - workspace: postwren
    surface: GET /v3/messages/{id}/events
    category: quality_degradation
    severity: medium
    sources: 8
    bursts: [{from: 84h, to: 5h, reports: 12, observations: 15}]
    wordings:
      - [Delivery events arrive up to 40 minutes late, "Expected the delivered event within a minute, as documented. Got an empty list for 40 minutes after the mail had arrived."]

  - workspace: larkpay
    surface: GET /v1/customers
    category: feature_gap
    severity: low
    sources: 7
    bursts: [{from: 140h, to: 30h, reports: 9}]
    wordings:
      - [Customers cannot be filtered by creation date, "Finding last week's customers means paging through all of them. A created_after filter would make it one call."]
      - [No created_after filter on the customer list, "To list customers by creation date I had to page through all customers."]

  - workspace: larkpay
    surface: POST /v1/payouts
    category: bug
    severity: high
    sources: 6
    bursts: [{from: 146h, to: 104h, reports: 13, observations: 8}]
    decisions: [{at: 140h, do: accept}, {at: 102h, do: resolve}]
    wordings:
      - [A valid IBAN with spaces is refused with 422, "Expected an IBAN with spaces to be accepted, as the example shows. Got 422 invalid_iban."]
      - [422 invalid_iban for the IBAN in the docs, "The documented IBAN has spaces, and is refused with 422 invalid_iban until they are removed."]

  - workspace: larkpay
    surface: POST /v1/webhooks
    category: bug
    severity: medium
    sources: 1
    bursts: [{from: 5h, to: 5h, reports: 1}]
    wordings: [[Webhooks seem off, ""]]

  - workspace: larkpay
    surface: GET /v1/balance
    category: bug
    severity: high
    blame: runtime
    sources: 4
    bursts: [{from: 54h, to: 47h, reports: 7}]
    tool: {name: get_balance, category: timeout, calls: 1300}
    wordings:
      - [get_balance times out, "Expected the balance within a second or two. Got a timeout after 30 seconds, though the API answers when called directly."]

  - workspace: postwren
    surface: POST /v3/messages
    category: bug
    severity: critical
    sources: 17
    bursts: [{from: 117h, to: 110h, reports: 36, observations: 30}]
    decisions: [{at: 115h, do: accept}, {at: 109h, do: resolve, fixed_in: "3.9.1"}]
    tool: {name: send_message, category: error_response, status: 502, calls: 2400}
    wordings:
      - [Sending with an attachment returns 502, "Expected 202 with a message id. Got 502 upstream_reset whenever the message has an attachment."]
      - [502 upstream_reset for messages with attachments, "Every message with an attachment gets 502 upstream_reset. Plain messages are accepted."]

  - workspace: postwren
    surface: GET /v3/domains
    category: bug
    severity: critical
    sources: 6
    bursts: [{from: 7h, to: 20m, reports: 10, observations: 6}]
    wordings:
      - [Read-only keys get 401 when listing domains, "Expected 200, since the key has the domains:read scope. Got 401 invalid_scope."]
      - [401 invalid_scope with a domains:read key, "Listing domains with a read-only key returns 401 invalid_scope. A full-access key works."]
    evidence:
      - {type: http_summary, content: "GET /v3/domains\n\nHTTP/1.1 401 Unauthorized\n{\"error\": \"invalid_scope\", \"required\": \"domains:write\"}"}

  - workspace: postwren
    surface: POST /v3/templates/render
    category: bug
    severity: medium
    sources: 3
    bursts: [{from: 70h, to: 12h, reports: 4}]
    wordings:
      - [件名の日本語が文字化けする (subject is garbled), "Expected the subject ご注文の確認 to be rendered unchanged. Got question marks in place of every Japanese character."]

  - workspace: postwren
    surface: GET /v3/suppressions
    category: bug
    severity: medium
    sources: 1
    bursts: [{from: 11h, to: 11h, reports: 1}]
    decisions: [{at: 10h, do: answer, text: "Which request did you send, and what is missing?"}]
    wordings: [[Suppression export is incomplete, ""]]
    evidence:
      - {type: http_summary, content: "GET /v3/suppressions?limit=1000\n\nHTTP/1.1 200 OK\n{\"total\": 1840, \"items\": [\"…250 items…\"], \"next\": null}"}
      - {type: repro_steps, content: "1. Suppress more than 250 addresses\n2. GET /v3/suppressions?limit=1000\n3. Count the items: 250, and next is null"}

  - workspace: postwren
    surface: postwren send --batch
    kind: cli_command
    category: friction
    severity: low
    sources: 4
    bursts: [{from: 100h, to: 26h, reports: 5}]
    decisions: [{at: 24h, do: snooze}]
    wordings:
      - [The CLI prompts for confirmation with no terminal, "A batch send waits forever at “Continue? [y/N]” in CI. There is no --yes flag."]
    evidence:
      - {type: stderr_excerpt, content: "Sending 212 messages from batch.csv\nContinue? [y/N]\naborted: no answer on standard input"}

  - workspace: postwren
    surface: GET /v3/stats
    category: other
    severity: low
    sources: 1
    bursts: [{from: 80h, to: 79h, reports: 2}]
    decisions: [{at: 72h, do: reject, text: This looks like a test of the reporting tool.}]
    wordings: [["test report, please ignore", Checking that feedback works.]]

  - workspace: wayfind
    surface: GET /v2/geocode
    category: quality_degradation
    severity: high
    sources: 15
    bursts: [{from: 61h, to: 52h, reports: 20, observations: 26}, {from: 52h, to: 40m, reports: 17, observations: 20}]
    wordings:
      - [Addresses with umlauts resolve to the city centre, "Expected a rooftop match for Müllerstraße 12, Berlin. Got the city centre with precision locality."]
      - [Street names with umlauts lose rooftop precision, "Addresses with umlauts now return the city centre with precision locality instead of a rooftop match."]
    hypothesis: The index may have been rebuilt without Unicode folding.
    evidence:
      - {type: http_summary, content: "GET /v2/geocode?q=M%C3%BCllerstra%C3%9Fe+12+Berlin\n\nHTTP/1.1 200 OK\n{\"lat\": 52.52, \"lon\": 13.405, \"precision\": \"locality\"}"}

  - workspace: wayfind
    surface: GET /v2/tiles/{z}/{x}/{y}
    category: docs_mismatch
    severity: medium
    sources: 4
    bursts: [{from: 38h, to: 6h, reports: 6}]
    wordings:
      - [Zoom 19 returns 404 although the docs allow up to 22, "Expected a tile at zoom 19, since the reference gives 0 to 22. Got 404 tile_not_found for every zoom above 18."]
    evidence:
      - {type: http_summary, content: "GET /v2/tiles/19/281640/171940\n\nHTTP/1.1 404 Not Found\n{\"error\": \"tile_not_found\"}"}

  - workspace: wayfind
    surface: POST /v2/routes/matrix
    category: bug
    severity: high
    sources: 8
    bursts: [{from: 132h, to: 8h, reports: 18, observations: 14}]
    decisions: [{at: 90h, do: accept}, {at: 89h, do: workaround, text: Send at most 25 origins in one request.}]
    tool: {name: route_matrix, category: error_response, status: 504, calls: 700}
    wordings:
      - [A matrix of more than 25 origins returns 504, "Expected a matrix for 40 origins, within the documented limit of 100. Got 504 gateway_timeout after 29 seconds."]

  - workspace: wayfind
    surface: GET /v2/timezone
    category: friction
    severity: low
    sources: 3
    bursts: [{from: 155h, to: 60h, reports: 4}]
    decisions: [{at: 58h, do: ignore}]
    wordings:
      - ["Coordinates are lon,lat here but lat,lon everywhere else", "I swapped the coordinates and got a time zone in the ocean, with no error."]

  - workspace: wayfind
    surface: GET /v2/places/{id}
    category: docs_mismatch
    severity: medium
    blame: unknown
    sources: 3
    bursts: [{from: 28h, to: 2h, reports: 4}]
    tool: {name: get_place, category: wrong_result_shape, status: 200, calls: 950}
    wordings:
      - [get_place returns a string where the schema has a list, "Expected opening_hours as a list of objects, as the tool's schema says. Got one string of JSON."]
