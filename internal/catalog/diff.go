package catalog

import (
	"errors"

	"github.com/aymanbagabas/go-udiff"
)

func textDiff(input string) (string, error) {
	var request struct{ Old, New *string }
	if err := decodeRequest(input, &request); err != nil {
		return "", err
	}
	if request.Old == nil || request.New == nil {
		return "", errors.New(`the input needs both an "old" and a "new" text`)
	}
	return udiff.Unified("old", "new", *request.Old, *request.New), nil
}
