openapi: 3.1.0
info:
  title: Earshot agent API
  version: "1.1"
  description: >-
    Where an AI agent reports a broken API. Implements the published endpoints of the feedback.now protocol.
    The request schemas show the clean form. Unknown fields, null for an optional field, enums in any letter case,
    a number in a string, and evidence content as an object or array are read as that form.
    Secrets and personal data are redacted before anything is stored.
servers: [{url: /}]
security: [{}, {agentToken: []}]
paths:
  /.well-known/agent-feedback.json:
    get:
      operationId: getDiscovery
      summary: Find where to report
      security: []
      responses:
        "200": {description: The discovery document., content: {application/json: {schema: {$ref: "#/components/schemas/Discovery"}}}}
  /api/v1/policy:
    get:
      operationId: getPolicy
      summary: Read the allowed values and the limits
      security: []
      responses:
        "200": {description: The policy document., content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}}
  /api/v1/known-issues:
    get:
      operationId: listKnownIssues
      summary: Read the problems that the API's team has made public
      security: []
      parameters:
        - {name: domain, in: query, schema: {$ref: "#/components/schemas/Domain"}, description: The API's host name. Required when Earshot serves several APIs.}
        - {name: surface, in: query, schema: {$ref: "#/components/schemas/Surface"}, description: Keeps the problems of one operation.}
        - {name: If-None-Match, in: header, schema: {type: string}, description: An earlier ETag.}
      responses:
        "200":
          description: The problems, newest first. Any cache may keep the list for a minute.
          headers: {ETag: {required: true, schema: {type: string}}, Cache-Control: {required: true, schema: {type: string}}}
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {type: array, items: {$ref: "#/components/schemas/PublicProblem"}}}}
        "304": {description: The list has not changed.}
        "400": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/observations:
    post:
      operationId: submitObservation
      summary: Send a light signal
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Observation"}}}}
      responses:
        "201":
          description: The observation is stored.
          headers: {Location: {$ref: "#/components/headers/Location"}}
          content:
            application/json:
              schema: {type: object, required: [receipt], properties: {receipt: {$ref: "#/components/schemas/ObservationAccepted"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/feedback:
    post:
      operationId: submitFeedback
      summary: File a report
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/Wait"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Feedback"}}}}
      responses:
        "201":
          description: The report is stored. With wait, the receipt also has every field of Receipt.
          headers: {Location: {$ref: "#/components/headers/Location"}}
          content:
            application/json:
              schema: {type: object, required: [receipt], properties: {receipt: {$ref: "#/components/schemas/FeedbackAccepted"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/feedback/{feedback_id}/attachments:
    post:
      operationId: attachEvidence
      summary: Add evidence to a report
      parameters: [{name: feedback_id, in: path, required: true, schema: {type: string}}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Attachment"}}}}
      responses:
        "201":
          description: The evidence is stored. Repeating a request stores nothing and gives the same ids.
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Attached"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/receipts/{id}:
    get:
      operationId: getReceipt
      summary: Read what became of a submission
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Wait"}
        - {name: If-None-Match, in: header, schema: {type: string}, description: "An earlier ETag. With wait, the answer is held until the next change."}
      responses:
        "200":
          description: The receipt.
          headers: {ETag: {required: true, schema: {type: string}}}
          content:
            application/json:
              schema: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Receipt"}}}
        "304": {description: The receipt has not changed.}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
components:
  securitySchemes:
    agentToken: {type: http, scheme: bearer, description: "Marks a verified agent, which has its own budget."}
  parameters:
    IdempotencyKey: {name: Idempotency-Key, in: header, schema: {type: string}, description: The same key and body from one source give the same receipt.}
    Wait: {name: wait, in: query, schema: {type: number, minimum: 0, maximum: 30}, description: Seconds to hold the answer until the report is triaged.}
  headers:
    Location: {required: true, schema: {type: string}, description: The receipt's path.}
    RetryAfter: {required: true, schema: {type: integer, minimum: 1}, description: Seconds until it is worth trying again.}
  responses:
    Invalid: {description: "invalid_json, or validation_failed with every fault in errors.", content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Unauthorized: {description: "The token is wrong, or the workspace requires one.", content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    NotFound: {description: Nothing has this id., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    TooSlow: {description: The request took more than 10 seconds to arrive., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Conflict: {description: The idempotency key was used with another body., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    TooLarge: {description: The body is over 1 MiB., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    RateLimited:
      description: The source has spent its hourly budget.
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unavailable:
      description: Earshot is overloaded or cannot reach its database.
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Category: {type: string, enum: [bug, docs_mismatch, friction, feature_gap, quality_degradation, other]}
    Severity: {type: string, enum: [critical, high, medium, low]}
    Reproducibility: {type: string, enum: [always, sometimes, intermittent, once]}
    Kind: {type: string, enum: [api_endpoint, docs_page, cli_command, sdk_method, other, mcp_tool]}
    EvidenceType: {type: string, enum: [http_summary, stderr_excerpt, repro_steps, screenshot, log_excerpt, other]}
    Blame: {type: string, enum: [api, runtime, unknown], default: api, description: Whose side failed. The runtime is Earshot's own gateway.}
    ReceiptStatus: {type: string, enum: [accepted, needs_more_evidence, duplicate, rejected]}
    Confidence: {type: number, minimum: 0, maximum: 1}
    AgentName: {type: string, minLength: 1, maxLength: 128}
    AgentVersion: {type: string, maxLength: 64}
    Surface: {type: string, minLength: 1, maxLength: 512, examples: ["POST /v1/webhooks"]}
    Domain: {type: string, minLength: 1, maxLength: 256, examples: [api.acme.example]}
    Summary: {type: string, maxLength: 4096}
    Ids: {type: array, items: {type: string}}
    Evidence:
      type: object
      required: [type, content]
      properties:
        type: {$ref: "#/components/schemas/EvidenceType"}
        content: {type: string, minLength: 1, maxLength: 65536, description: The limit counts bytes of UTF-8.}
    Feedback:
      type: object
      required: [reporter, subject, signal, content]
      properties:
        reporter:
          type: object
          required: [agent_vendor, agent_product]
          properties:
            agent_vendor: {$ref: "#/components/schemas/AgentName"}
            agent_product: {$ref: "#/components/schemas/AgentName"}
            agent_version: {$ref: "#/components/schemas/AgentVersion"}
        subject:
          type: object
          required: [surface, domain]
          properties:
            surface: {$ref: "#/components/schemas/Surface"}
            domain: {$ref: "#/components/schemas/Domain"}
            kind: {$ref: "#/components/schemas/Kind"}
            product: {type: string, maxLength: 128}
        signal:
          type: object
          required: [category, severity, confidence]
          properties:
            category: {$ref: "#/components/schemas/Category"}
            severity: {$ref: "#/components/schemas/Severity"}
            confidence: {$ref: "#/components/schemas/Confidence"}
            reproducibility: {$ref: "#/components/schemas/Reproducibility"}
            blame: {$ref: "#/components/schemas/Blame"}
        content:
          type: object
          required: [title]
          properties:
            title: {type: string, minLength: 1, maxLength: 256}
            summary: {$ref: "#/components/schemas/Summary"}
            hypothesis: {type: string, maxLength: 2048}
        evidence: {type: array, maxItems: 10, items: {$ref: "#/components/schemas/Evidence"}}
        problem_id: {type: string, description: The id of the known issue that this is another case of. Any other value is ignored.}
    PublicProblem:
      type: object
      description: It holds only what operators wrote.
      required: [id, title, status, resolution, workaround, fixed_in]
      additionalProperties: false
      properties:
        id: {type: string}
        title: {type: [string, "null"], description: Null until an operator has written one.}
        status: {type: string, enum: [open, reviewed, resolved]}
        resolution: {type: [string, "null"], enum: [fixed, ignored, null]}
        workaround: {type: [string, "null"], description: Null once the fix has shipped.}
        fixed_in: {type: [string, "null"]}
    Observation:
      type: object
      required: [surface, domain, agent_vendor, agent_product]
      properties:
        surface: {$ref: "#/components/schemas/Surface"}
        domain: {$ref: "#/components/schemas/Domain"}
        agent_vendor: {$ref: "#/components/schemas/AgentName"}
        agent_product: {$ref: "#/components/schemas/AgentName"}
        agent_version: {$ref: "#/components/schemas/AgentVersion"}
        kind: {$ref: "#/components/schemas/Kind"}
        category: {$ref: "#/components/schemas/Category"}
        severity: {$ref: "#/components/schemas/Severity"}
        confidence: {$ref: "#/components/schemas/Confidence"}
        summary: {$ref: "#/components/schemas/Summary"}
    Attachment:
      type: object
      required: [evidence]
      properties:
        evidence: {type: array, minItems: 1, maxItems: 10, items: {$ref: "#/components/schemas/Evidence"}, description: The limit counts the evidence that the report already has.}
    ObservationAccepted:
      type: object
      required: [id, observation_id, status]
      properties: {id: {type: string}, observation_id: {type: string}, status: {$ref: "#/components/schemas/ReceiptStatus"}}
    FeedbackAccepted:
      type: object
      required: [id, feedback_id, status, evidence_ids]
      properties:
        id: {type: string}
        feedback_id: {type: string}
        status: {$ref: "#/components/schemas/ReceiptStatus"}
        evidence_ids: {$ref: "#/components/schemas/Ids"}
    Attached:
      type: object
      required: [feedback_id, evidence_ids, created_at]
      properties: {feedback_id: {type: string}, evidence_ids: {$ref: "#/components/schemas/Ids"}, created_at: {type: string, format: date-time}}
    Receipt:
      type: object
      required: [id, feedback_id, status, quality_score, duplicate_of, budget_remaining, triaged_at, problem_id, hints, evidence_request, reason, known_issue]
      properties:
        id: {type: string}
        feedback_id: {type: [string, "null"], description: Null for an observation.}
        observation_id: {type: string}
        status: {$ref: "#/components/schemas/ReceiptStatus"}
        quality_score: {type: [number, "null"], minimum: 0, maximum: 1, description: Null until triaged.}
        duplicate_of: {type: [string, "null"], description: The problem that the report joined.}
        budget_remaining: {type: integer, minimum: 0, description: Reports left to its source this hour.}
        triaged_at: {type: [string, "null"], format: date-time}
        problem_id: {type: [string, "null"]}
        hints: {type: array, items: {type: string}, description: What would have made the report more useful.}
        evidence_request:
          type: [object, "null"]
          required: [message, types, expires_at]
          properties:
            message: {type: string}
            types: {type: array, items: {$ref: "#/components/schemas/EvidenceType"}}
            expires_at: {type: string, format: date-time}
        reason: {type: [string, "null"], description: Why it was rejected.}
        known_issue:
          type: [object, "null"]
          description: What an operator or a release has said about the problem.
          required: [status, resolution, workaround, fixed_in]
          properties:
            status: {type: string, enum: [open, reviewed, resolved]}
            resolution: {type: [string, "null"], enum: [fixed, ignored, rejected, merged, null]}
            workaround: {type: [string, "null"], description: "Set when the submission is sure to be this problem, until the fix ships."}
            possible_workaround: {type: string, description: "The workaround, when the submission only may be this problem."}
            explanation: {type: string, description: "Why the problem is ignored, in an operator's words. Only a sure match is told."}
            fixed_in: {type: [string, "null"]}
    Error:
      type: object
      required: [error, message]
      properties:
        error:
          type: string
          enum: [invalid_json, validation_failed, unauthorized, not_found, method_not_allowed, request_timeout, conflict, payload_too_large, rate_limited, unavailable, internal]
        message: {type: string}
        errors:
          type: array
          items:
            type: object
            required: [field, error, message]
            properties:
              field: {type: string, examples: ["evidence[0].type"]}
              error: {type: string, enum: [required, invalid_type, too_long, invalid_enum, out_of_range, too_many]}
              message: {type: string}
    Endpoint:
      type: object
      required: [method, url, description]
      properties: {method: {type: string}, url: {type: string}, description: {type: string}}
    Discovery:
      type: object
      required: [schema_version, name, description, contact, categories, evidence_types, rate_limits, policy_url, known_issues_url, spec_url, openapi_url, auth, endpoints]
      properties:
        schema_version: {type: string, enum: ["1.0", "1.1"]}
        name: {type: string}
        description: {type: string}
        contact: {type: string}
        categories: {type: array, items: {$ref: "#/components/schemas/Category"}}
        evidence_types: {type: array, items: {$ref: "#/components/schemas/EvidenceType"}}
        rate_limits:
          type: object
          required: [submissions_per_hour, observations_per_hour]
          properties: {submissions_per_hour: {type: integer}, observations_per_hour: {type: integer}}
        policy_url: {type: string}
        known_issues_url: {type: string}
        spec_url: {type: string}
        openapi_url: {type: string}
        auth: {type: object, required: [type, required], properties: {type: {type: string}, required: {type: boolean}}}
        endpoints:
          type: object
          description: In version 1.0 each member is a URL. In 1.1 each is a map of operations.
          required: [feedback, observations, policy, receipts]
          additionalProperties:
            oneOf: [{type: string}, {type: object, additionalProperties: {$ref: "#/components/schemas/Endpoint"}}]
    Policy:
      type: object
      required: [version, categories, severity_levels, reproducibility_options, evidence_types, surface_kinds, rate_limit_per_hour, retention_days, auth_required, limits, endpoints]
      properties:
        version: {type: string}
        categories: {type: array, items: {$ref: "#/components/schemas/Category"}}
        severity_levels: {type: array, items: {$ref: "#/components/schemas/Severity"}}
        reproducibility_options: {type: array, items: {$ref: "#/components/schemas/Reproducibility"}}
        evidence_types: {type: array, items: {$ref: "#/components/schemas/EvidenceType"}}
        surface_kinds: {type: array, items: {$ref: "#/components/schemas/Kind"}}
        rate_limit_per_hour: {type: integer}
        retention_days: {type: integer}
        auth_required: {type: boolean}
        limits:
          type: object
          required: [max_evidence_per_feedback, max_evidence_content_bytes, max_title_length, max_summary_length, max_hypothesis_length, confidence_range]
          properties:
            confidence_range: {type: object, required: [min, max], additionalProperties: {type: number}}
          additionalProperties: {type: integer}
        endpoints:
          type: object
          required: [submit_feedback, submit_observation, get_receipt, discovery]
          additionalProperties: {type: string}
