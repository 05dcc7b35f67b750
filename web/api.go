package web

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/httpx"
	"github.com/genesis-arena/gynt/web/internal/chronicle"
)

const apiRoot = "/v1/season"

// refusal is the API's answer with any other status than 200.
type refusal struct {
	Label commitment.Word `json:"label"`
	Error string          `json:"error"`
}

// event is the data of a news event.
type event struct {
	Label commitment.Word `json:"label"`
	chronicle.Line
}

type object = map[string]any

var pathParameter = regexp.MustCompile(`\{(\w+)}`)

// describe answers with the API's OpenAPI description, which follows from the views' own types.
func (s *Site) describe(w http.ResponseWriter, _ *http.Request) error {
	failure, err := schemaOf(reflect.TypeFor[refusal]())
	if err != nil {
		return err
	}
	paths := object{apiRoot + "/events": object{"get": object{
		"summary": "The feed as server-sent events: news, each with an id to resume from, and then standings",
		"parameters": []object{
			parameter("Last-Event-ID", "header", "string", "The id of the last event that was had. 0.0.0.0 is the start; with none, the stream begins now"),
			parameter("after", "query", "string", "The same, for a first request from a browser"),
		},
		"responses": object{"200": response("text/event-stream", object{"type": "string"}), "default": response("application/json", failure)},
	}}}
	for _, p := range s.pages() {
		around, frameErr := schemaOf(reflect.TypeFor[frame]())
		data, err := schemaOf(p.view)
		if err := errors.Join(frameErr, err); err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
		around.Properties["data"] = data
		paths[p.apiPath()] = object{"get": object{
			"summary": p.summary, "parameters": parametersOf(p, data),
			"responses": object{"200": response("application/json", around), "default": response("application/json", failure)},
		}}
	}
	info := object{"title": "Genesis Arena: the season", "version": "1", "description": "Money is in micro-dollars, and days count from 0. Fields may be added."}
	httpx.JSON(w, http.StatusOK, object{"openapi": "3.1.0", "info": info, "paths": paths})
	return nil
}

func schemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{})
	allowMore(schema)
	return schema, err
}

// allowMore lets a later version add fields.
func allowMore(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		allowMore(property)
	}
	allowMore(schema.Items)
	allowMore(schema.AdditionalProperties)
}

func parametersOf(p page, data *jsonschema.Schema) []object {
	parameters := []object{}
	for _, match := range pathParameter.FindAllStringSubmatch(p.path, -1) {
		parameters = append(parameters, parameter(match[1], "path", "string", ""))
	}
	for _, name := range []string{"before", "after"} {
		if data.Properties[name] != nil || name == "before" && data.Properties["decisions"] != nil {
			parameters = append(parameters, parameter(name, "query", "integer", "For the next page: the answer's own "+name+", unless that is zero"))
		}
	}
	return parameters
}

func parameter(name, in, kind, description string) object {
	return object{"name": name, "in": in, "required": in == "path", "schema": object{"type": kind}, "description": description}
}

func response(media string, schema any) object {
	_, kind, _ := strings.Cut(media, "/")
	return object{"description": kind, "content": object{media: object{"schema": schema}}}
}
