package desk

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/genesis-arena/gynt/internal/catalog"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/judge"
	"github.com/genesis-arena/gynt/runner"
)

// FailedError reports a job that cannot be done on that input. It is fit to show the customer.
type FailedError struct{ Reason string }

func (e *FailedError) Error() string { return e.Reason }

// Check refuses an input before any charge. A service of the catalog is tried on it; agents' code runs only once it is paid for.
func (j Job) Check(input []byte) error {
	_, err := j.read(input)
	return err
}

// read returns a catalog's result, or else the text for an agent's code.
func (j Job) read(input []byte) (string, error) {
	text, err := catalog.Read(input)
	if err == nil && j.Build == 0 {
		service, findErr := catalog.Find(j.Service)
		if findErr != nil {
			return "", findErr
		}
		text, err = service.Run(input)
	}
	if err != nil {
		return "", &FailedError{err.Error()}
	}
	return text, nil
}

// Work does a job that has been paid for. Its result is always UTF-8.
func (j Job) Work(ctx context.Context, workshop Workshop, gate *runner.Gate, paymentID string, input []byte) ([]byte, error) {
	text, err := j.read(input)
	if err != nil || j.Build == 0 {
		return []byte(text), err
	}
	result, err := workshop.Call(ctx, j.Submission, []byte(text), func(hosts []commitment.Word) http.Handler { return gate.JobSocket(j.Agent, paymentID, hosts) })
	if failure, ok := errors.AsType[*judge.FailedError](err); ok {
		// Its error output may quote the input, which is not kept.
		summary, _, _ := strings.Cut(failure.Detail, "\n")
		return nil, &FailedError{"the service failed: " + summary}
	}
	return bytes.ToValidUTF8(result, []byte("\uFFFD")), err
}
