package openapi

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

// faultKey is the extension that says why a part of a description was set aside.
// On the description itself it says only that some part may have been, which spares a sound one the search.
const faultKey = "x-earshot-fault"

// setAside notes a part's first fault in its extensions, unless the fault is nil.
func (r *reader) setAside(extensions *map[string]any, fault error) {
	if fault == nil || faultIn(*extensions) != nil {
		return
	}
	if *extensions == nil {
		*extensions = map[string]any{}
	}
	(*extensions)[faultKey] = fault.Error()
	r.lastFault = fault
}

func faultIn(extensions map[string]any) error {
	if fault, ok := extensions[faultKey].(string); ok {
		return errors.New(fault)
	}
	return nil
}

// RequestFault says why an operation's request is not known in full, or returns nil.
func RequestFault(doc *openapi3.T, item *openapi3.PathItem, op *openapi3.Operation) error {
	if faultIn(doc.Extensions) == nil {
		return nil
	}
	request := &openapi3.Operation{Parameters: slices.Concat(item.Parameters, op.Parameters), RequestBody: op.RequestBody}
	fault := cmp.Or(faultIn(op.Extensions), faultIn(item.Extensions))
	for _, parameter := range request.Parameters {
		fault = cmp.Or(fault, faultIn(parameter.Value.Extensions))
	}
	if body := op.RequestBody; body != nil {
		fault = cmp.Or(fault, faultIn(body.Value.Extensions))
	}
	return cmp.Or(fault, schemaFault(request))
}

// ReplyFault says why an operation's replies are not known in full, or returns nil.
func ReplyFault(doc *openapi3.T, op *openapi3.Operation) error {
	if faultIn(doc.Extensions) == nil {
		return nil
	}
	replies := op.Responses.Map()
	for _, status := range slices.Sorted(maps.Keys(replies)) {
		if fault := faultIn(replies[status].Value.Extensions); fault != nil {
			return fault
		}
	}
	return cmp.Or(faultIn(op.Responses.Extensions), schemaFault(&openapi3.Operation{Responses: op.Responses}))
}

func schemaFault(op *openapi3.Operation) error {
	alone := &openapi3.T{Paths: openapi3.NewPaths(openapi3.WithPath("/", &openapi3.PathItem{Post: op}))}
	return alone.WalkSchemas(func(_ string, ref *openapi3.SchemaRef) error { return faultIn(ref.Value.Extensions) })
}

// LostParts names, with the reason, the paths and security schemes that were set aside and belong to no operation.
func LostParts(doc *openapi3.T) []string {
	var lost []string
	for path, item := range doc.Paths.Map() {
		if fault := faultIn(item.Extensions); fault != nil && len(item.Operations()) == 0 {
			lost = append(lost, path+" is not served: "+fault.Error())
		}
	}
	for name, scheme := range doc.Components.SecuritySchemes {
		if fault := faultIn(scheme.Value.Extensions); fault != nil {
			lost = append(lost, "the security scheme "+name+" is not known in full: "+fault.Error())
		}
	}
	slices.Sort(lost)
	return lost
}
