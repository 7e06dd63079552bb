openapi: 3.1.0
info: {title: Acme, version: "1"}
paths:
  /v1/payments/{payment}:
    get:
      operationId: getPayment
      responses:
        "200": {description: A payment}
