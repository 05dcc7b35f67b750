package history

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"

	"github.com/genesis-arena/gynt/judge/files"
)

// Grant returns a new token for a name, in place of any that it had. Only its hash is kept.
func (h *Home) Grant(ctx context.Context, name string) (string, error) {
	token := "judge_" + rand.Text()
	_, err := h.db.ExecContext(ctx, `INSERT OR REPLACE INTO tokens VALUES (?, ?)`, name, files.Hash([]byte(token)))
	return token, err
}

// Revoke takes a name's token away. Its records stay.
func (h *Home) Revoke(ctx context.Context, name string) error {
	err := h.db.QueryRowContext(ctx, `DELETE FROM tokens WHERE name = ? RETURNING name`, name).Scan(new(string))
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("a token for %.64q: %w", name, ErrNotFound)
	}
	return err
}

// Holder returns whose a token is.
func (h *Home) Holder(ctx context.Context, token string) (name string, err error) {
	if err = h.db.QueryRowContext(ctx, `SELECT name FROM tokens WHERE sha256 = ?`, files.Hash([]byte(token))).Scan(&name); errors.Is(err, sql.ErrNoRows) {
		return "", fmt.Errorf("the token: %w", ErrNotFound)
	}
	return name, err
}
