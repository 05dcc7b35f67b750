// Package openapi describes routes by the Go types that they take and give.
package openapi

import (
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// Object is a part of a description.
type Object = map[string]any

// Document returns the description of version 1 of an API.
func Document(title, description string, paths Object) Object {
	return Object{"openapi": "3.1.0", "info": Object{"title": title, "version": "1", "description": description}, "paths": paths}
}

// Schema returns that of a type's JSON. It lets a later version add fields. It panics on a type that has no JSON, which any test of a description finds.
func Schema(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{})
	if err != nil {
		panic(fmt.Errorf("the schema of %s: %w", t, err))
	}
	allowMore(schema)
	return schema
}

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

// Parameter describes one in the path, the query or a header.
func Parameter(name, in, kind, description string) Object {
	return Object{"name": name, "in": in, "required": in == "path", "schema": Object{"type": kind}, "description": description}
}

// Responses describes an answer with status 200, and the JSON of any other.
func Responses(media string, schema any, refusal reflect.Type) Object {
	return Object{
		"200":     Object{"description": "The answer", "content": Object{media: Object{"schema": schema}}},
		"default": Object{"description": "Why there is none", "content": Object{"application/json": Object{"schema": Schema(refusal)}}},
	}
}
