package ops

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/api/mcp/tool"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
)

// The parts of OpenAPI 3.1 that the description uses. Its schemas are made from the types that are served.
type (
	schema = jsonschema.Schema

	document struct {
		OpenAPI    string                           `json:"openapi"`
		Info       map[string]string                `json:"info"`
		Servers    []map[string]string              `json:"servers"`
		Security   []map[string][]string            `json:"security"`
		Paths      map[string]map[string]*operation `json:"paths"`
		Components components                       `json:"components"`
	}
	components struct {
		Schemas         map[string]*schema           `json:"schemas"`
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	}
	operation struct {
		OperationID string             `json:"operationId"`
		Summary     string             `json:"summary"`
		Description string             `json:"description"`
		Parameters  []parameter        `json:"parameters,omitempty"`
		RequestBody *payload           `json:"requestBody,omitempty"`
		Responses   map[string]payload `json:"responses"`
	}
	parameter struct {
		Name        string  `json:"name"`
		In          string  `json:"in"`
		Description string  `json:"description,omitempty"`
		Required    bool    `json:"required,omitempty"`
		Schema      *schema `json:"schema"`
	}
	payload struct {
		Description string                        `json:"description"`
		Required    bool                          `json:"required,omitempty"`
		Content     map[string]map[string]*schema `json:"content"`
	}
)

func serveDescription(routes []route) echo.HandlerFunc {
	describeOnce := sync.OnceValues(func() (*document, error) { return describe(routes) })
	return func(c echo.Context) error {
		doc, err := describeOnce()
		if err != nil {
			return fmt.Errorf("describe the API: %w", err)
		}
		served := *doc
		served.Servers = []map[string]string{{"url": httpx.BasePath(c.Request()) + domain.OperatorAPIPath}}
		return c.JSON(http.StatusOK, served)
	}
}

func describe(routes []route) (*document, error) {
	doc := &document{
		OpenAPI:  "3.1.0",
		Info:     map[string]string{"title": "Earshot operator API", "version": "1"},
		Security: []map[string][]string{{"token": {}}},
		Paths:    map[string]map[string]*operation{},
		Components: components{
			Schemas:         map[string]*schema{},
			SecuritySchemes: map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}},
		},
	}
	for _, r := range routes {
		op, err := doc.operation(r)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.path, err)
		}
		if doc.Paths[r.path] == nil {
			doc.Paths[r.path] = map[string]*operation{}
		}
		doc.Paths[r.path][strings.ToLower(r.method)] = op
	}
	return doc, nil
}

func (d *document) operation(r route) (*operation, error) {
	data, err := d.component(r.data)
	if err != nil {
		return nil, err
	}
	failure, err := d.component(reflect.TypeFor[httpx.Error]())
	if err != nil {
		return nil, err
	}
	answer := &schema{Type: "object", Required: []string{"data"}, Properties: map[string]*schema{"data": data}}
	if r.list {
		answer.Required = append(answer.Required, "next_cursor")
		answer.Properties = map[string]*schema{"data": {Type: "array", Items: data}, "next_cursor": {Types: []string{"string", "null"}}}
	}
	op := &operation{
		OperationID: strings.ToLower(r.method) + strings.NewReplacer("/{id}", "_by_id", "/", "_", "-", "_").Replace(r.path),
		Summary:     r.summary, Description: fmt.Sprintf("Needs the %s role.", r.role), Parameters: parametersOf(r),
		Responses: map[string]payload{
			"200":     payloadOf("Done", answer),
			"default": payloadOf("Refused: 400 invalid, 401 no token, 403 role too low, 404 unknown or another workspace's, 409 not as things stand", failure),
		},
	}
	if r.data == reflect.TypeFor[markdown]() {
		op.Responses["200"] = payload{Description: "Done", Content: map[string]map[string]*schema{markdownType: {"schema": data}}}
	}
	if r.spec == nil {
		return op, nil
	}
	if asks := r.spec.Action == command.AskReport || r.spec.Action == command.AskProblem; asks && !r.bulk {
		op.Responses["202"] = payloadOf("Stored, but not yet applied by the report's workflow", answer.CloneSchemas())
	}
	op.RequestBody, err = requestBodyOf(r)
	return op, err
}

func payloadOf(description string, s *schema) payload {
	return payload{Description: description, Content: map[string]map[string]*schema{echo.MIMEApplicationJSON: {"schema": s}}}
}

func parametersOf(r route) []parameter {
	var parameters []parameter
	if strings.Contains(r.path, "{id}") {
		parameters = append(parameters, parameter{Name: "id", In: "path", Required: true, Schema: &schema{Type: "string"}})
	}
	for _, name := range r.params {
		kind := "string"
		if query.IsFlag(name) {
			kind = "boolean"
		} else if name == "limit" {
			kind = "integer"
		}
		parameters = append(parameters, parameter{Name: name, In: "query", Description: query.FilterHelp[name], Schema: &schema{Type: kind}})
	}
	return parameters
}

func commandSchema() (*schema, error) {
	return jsonschema.For[commandBody](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*schema{reflect.TypeFor[domain.EvidenceType](): tool.Enum("", domain.EvidenceTypes)},
	})
}

func requestBodyOf(r route) (*payload, error) {
	all, err := commandSchema()
	if err != nil {
		return nil, err
	}
	allowed, required := r.fields()
	s := &schema{Type: "object", Properties: map[string]*schema{}, Required: required, AdditionalProperties: all.AdditionalProperties}
	for _, name := range allowed {
		s.Properties[name] = all.Properties[name]
	}
	body := payloadOf("The command's arguments", s)
	body.Required = len(required) > 0
	return &body, nil
}

// component describes a type once, under its name, and returns a reference to it.
func (d *document) component(t reflect.Type) (*schema, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if d.Components.Schemas[t.Name()] == nil {
		s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*schema{
			reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
			reflect.TypeFor[json.RawMessage](): {Types: []string{"object", "null"}},
			reflect.TypeFor[domain.Blame]():    tool.Enum("", domain.Blames),
			reflect.TypeFor[domain.Status]():   tool.Enum("", domain.Statuses),
			reflect.TypeFor[domain.Role]():     tool.Enum("", domain.Roles),
		}})
		if err != nil {
			return nil, err
		}
		allowAdditions(s)
		d.Components.Schemas[t.Name()] = s
	}
	return &schema{Ref: "#/components/schemas/" + t.Name()}, nil
}

// allowAdditions lets a later version add fields to an answer without breaking clients made from this description.
func allowAdditions(s *schema) {
	if s.Items != nil {
		allowAdditions(s.Items)
	}
	for _, property := range s.Properties {
		s.AdditionalProperties = nil
		allowAdditions(property)
	}
}
