package types

import (
	"cmp"
	"regexp"

	charter "github.com/genesis-arena/gynt/x/charter/types"
)

// signaturePattern admits up to 96 bytes, the longest signature that drand makes.
var signaturePattern = regexp.MustCompile(`^([0-9a-f]{2}){0,96}$`)

// ValidateBasic implements sdk.HasValidateBasic.
func (m *MsgReveal) ValidateBasic() error {
	return cmp.Or(
		charter.CheckHash("secret", m.Secret),
		checkSignature("signature", m.Signature),
		checkSignature("previous_signature", m.PreviousSignature),
	)
}

// ValidateBasic implements sdk.HasValidateBasic.
func (m *MsgPoll) ValidateBasic() error { return m.Poll.Validate() }

func checkSignature(field, text string) error {
	if !signaturePattern.MatchString(text) {
		return charter.ErrInvalid.Wrapf("%s must be a drand signature in lower-case hex", field)
	}
	return nil
}
