// Package catalog is the services that every house may sell. Each is a pure function
// of its input: it reads no file, reaches no network, and invents nothing.
package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/genesis-arena/gynt/internal/plain"
)

// Limits on an input.
const (
	MaxInput = 256 << 10
	maxDepth = 64
)

// MaxResult is the limit of a result, in bytes.
const MaxResult = 4 << 20

// The services' names.
const (
	CSVToJSON         = "csv-to-json"
	JSONSchemaCheck   = "json-schema-check"
	MarkdownToHTML    = "markdown-to-html"
	ReadabilityReport = "readability-report"
	TextDiff          = "text-diff"
)

// Service is a job that a customer can buy.
type Service struct {
	Name string
	// Does and Cannot are what a customer is told before paying (rule 4.4).
	Does, Cannot string

	run func(input string) (string, error)
}

// All returns every service, by name.
func All() []Service {
	return []Service{{
		Name: CSVToJSON, run: csvToJSON,
		Does:   "Turns a table with a header row into a JSON array of objects.",
		Cannot: "It guesses no types: every value stays a string, without the spaces around it.",
	}, {
		Name: JSONSchemaCheck, run: checkSchema,
		Does:   `Takes {"schema": …, "document": …} and lists where the document breaks the JSON Schema.`,
		Cannot: "It follows no $ref that leaves the schema.",
	}, {
		Name: MarkdownToHTML, run: markdownToHTML,
		Does:   "Renders GitHub-flavoured Markdown as HTML.",
		Cannot: "It passes no raw HTML or script link through.",
	}, {
		Name: ReadabilityReport, run: readability,
		Does:   "Gives a text's Flesch reading ease and Flesch-Kincaid grade, with its longest sentence.",
		Cannot: "It scores English only, and estimates syllables from spelling.",
	}, {
		Name: TextDiff, run: textDiff,
		Does:   `Takes {"old": text, "new": text} and returns their unified diff.`,
		Cannot: "It compares whole lines, and does not detect moved ones.",
	}}
}

// Find returns the service of a name.
func Find(name string) (Service, error) {
	var names []string
	for _, service := range All() {
		if service.Name == name {
			return service, nil
		}
		names = append(names, service.Name)
	}
	return Service{}, fmt.Errorf("there is no service %q; the services are %s", name, strings.Join(names, ", "))
}

// Run does the job. An error says what is wrong with the input.
func (s Service) Run(input []byte) (string, error) {
	text, err := Read(input)
	if err != nil {
		return "", err
	}
	result, err := s.run(text)
	if len(result) > MaxResult {
		return "", fmt.Errorf("the result would be larger than the limit of %d MiB", MaxResult>>20)
	}
	return result, err
}

// Read returns the text of any service's input, however its file was saved.
func Read(input []byte) (string, error) {
	if len(input) > MaxInput {
		return "", fmt.Errorf("the input is larger than the limit of %d KiB", MaxInput>>10)
	}
	text, err := plain.Decode(input)
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the input is empty")
	}
	return text, nil
}

// decodeRequest reads an input that is one JSON object with the fields of request.
func decodeRequest(input string, request any) error {
	if err := checkJSONDepth(input); err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); err != nil {
		return fmt.Errorf("the input is not the JSON object expected: %w", err)
	}
	if strings.TrimSpace(input[decoder.InputOffset():]) != "" {
		return errors.New("the input goes on after its JSON object")
	}
	return nil
}

func checkJSONDepth(input string) error {
	decoder := json.NewDecoder(strings.NewReader(input))
	decoder.UseNumber()
	depth := 0
	// The loop also ends at a syntax error, which decoding will describe.
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth > maxDepth {
			return fmt.Errorf("the input is nested deeper than the limit of %d", maxDepth)
		}
	}
	return nil
}

func encodeResult(result any) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	return out.String(), err
}
