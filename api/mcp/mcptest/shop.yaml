openapi: 3.0.3
info: {title: Shop, version: "1"}
paths:
  /orders/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getOrder
      summary: Read an order
      responses:
        "200":
          description: The order
          content:
            application/json:
              schema:
                type: object
                required: [id, total]
                properties: {id: {type: string}, total: {type: integer}}
    delete:
      operationId: cancelOrder
      tags: [admin]
      responses: {"200": {description: Cancelled}}
  /invoices:
    post:
      operationId: uploadInvoice
      requestBody:
        content: {application/pdf: {}}
      responses: {"201": {description: Stored}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Shop-Key}
