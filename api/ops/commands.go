package ops

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"

	"earshot/api/httpx"
	"earshot/internal/operator/command"
	"earshot/internal/operator/query"
	"earshot/internal/operator/refusal"
)

const maxCommandBytes = 64 << 10

// commandBody is the body of any command. Its route says which fields it may hold.
type commandBody struct {
	command.Command
	IDs []string `json:"ids,omitempty" jsonschema:"The reports or problems to act on"`
}

func (a *API) commandRoutes() []route {
	var routes []route
	for _, spec := range command.Specs() {
		r := route{method: http.MethodPost, path: spec.Action.Path(), summary: spec.Summary, role: spec.Role, spec: &spec}
		r.data, r.handle = reflect.TypeOf(answerTo(spec.Action, command.Result{})), a.runOne(r)
		routes = append(routes, r)
		if spec.Action.InBulk() {
			r.path, r.summary, r.bulk = spec.Action.BulkPath(), r.summary+" (in bulk)", true
			r.data, r.list, r.handle = reflect.TypeFor[command.Outcome](), true, a.runMany(r)
			routes = append(routes, r)
		}
	}
	return routes
}

// answerTo returns what a command created, if anything, and otherwise its result.
func answerTo(action command.Action, result command.Result) any {
	switch action {
	case command.CreateToken:
		return result.Token
	case command.AddRelease:
		return result.Release
	default:
		return result
	}
}

func (a *API) runOne(r route) func(request) (any, error) {
	return func(c request) (any, error) {
		body, err := r.readBody(c)
		if err != nil {
			return nil, err
		}
		result, err := a.Commands.Run(c.Request().Context(), c.who, body.Command)
		return item[any]{answerTo(body.Action, result)}, err
	}
}

func (a *API) runMany(r route) func(request) (any, error) {
	return func(c request) (any, error) {
		body, err := r.readBody(c)
		if err != nil {
			return nil, err
		}
		outcomes, err := a.Commands.RunAll(c.Request().Context(), c.who, body.Command, body.IDs)
		return query.Page[command.Outcome]{Data: outcomes}, err
	}
}

func isPending(body any) bool {
	answer, _ := body.(item[any])
	result, _ := answer.Data.(command.Result)
	return result.Pending
}

// fields returns the names that the route's body may hold, and those that it must.
func (r route) fields() (allowed, required []string) {
	allowed, required = r.spec.Args, r.spec.Args[:r.spec.Required]
	if r.bulk {
		return slices.Concat(allowed, []string{"ids"}), slices.Concat(required, []string{"ids"})
	}
	return allowed, required
}

// readBody reads JSON whatever the Content-Type says, since curl says otherwise unless told. No body is an empty one.
func (r route) readBody(c request) (commandBody, error) {
	body := commandBody{Command: command.Command{Action: r.spec.Action, ID: c.Param("id")}}
	text, err := httpx.ReadBody(c, maxCommandBytes)
	if err != nil {
		return body, err
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))); len(text) == 0 {
		text = []byte("{}")
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(text, &given) != nil {
		return body, httpx.InvalidJSON("The body must be one JSON object.")
	}
	allowed, required := r.fields()
	for name, value := range given {
		if !slices.Contains(allowed, name) {
			return body, unknown("field", name, allowed)
		}
		one, _ := json.Marshal(map[string]json.RawMessage{name: value}) // It has just been parsed.
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(one, &body)); ok {
			return body, refusal.Invalid("%s: expected %s, not %s", name, jsonTypes[wrong.Type.Kind()], wrong.Value)
		}
	}
	for _, name := range required {
		if given[name] == nil {
			return body, refusal.Invalid("%s: is required", name)
		}
	}
	return body, nil
}

var jsonTypes = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Int64: "a whole number", reflect.Slice: "an array of strings",
	reflect.Map: "an object of strings",
}
