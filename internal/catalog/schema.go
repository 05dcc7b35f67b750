package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const schemaURL = "urn:gynt:schema"

type schemaProblem struct {
	At      string `json:"at"`
	Problem string `json:"problem"`
}

func checkSchema(input string) (string, error) {
	var request struct{ Schema, Document json.RawMessage }
	if err := decodeRequest(input, &request); err != nil {
		return "", err
	}
	if request.Schema == nil || request.Document == nil {
		return "", errors.New(`the input needs both a "schema" and a "document"`)
	}
	schema, err := compileSchema(request.Schema)
	if err != nil {
		return "", fmt.Errorf("the schema cannot be used: %w", err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(request.Document))
	if err != nil {
		return "", err
	}

	problems := []schemaProblem{}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(document)); ok {
		problems = leaves(*invalid.DetailedOutput())
	}
	// The library goes through maps, so its order differs from run to run.
	slices.SortFunc(problems, func(a, b schemaProblem) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Problem, b.Problem))
	})
	return encodeResult(struct {
		Valid    bool            `json:"valid"`
		Problems []schemaProblem `json:"problems"`
	}{len(problems) == 0, problems})
}

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	// The default loader would let a customer's $ref read this machine's files.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(schemaURL, schema); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

func leaves(unit jsonschema.OutputUnit) []schemaProblem {
	var problems []schemaProblem
	if unit.Error != nil {
		if extra, ok := unit.Error.Kind.(*kind.AdditionalProperties); ok {
			slices.Sort(extra.Properties)
		}
		problems = append(problems, schemaProblem{At: unit.InstanceLocation, Problem: unit.Error.String()})
	}
	for _, cause := range unit.Errors {
		problems = append(problems, leaves(cause)...)
	}
	return problems
}
