package client

import (
	"slices"
	"strings"

	abci "github.com/cometbft/cometbft/abci/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/cosmos/gogoproto/proto"
)

// Typed returns the modules' own events, and leaves out the SDK's.
func Typed(events []abci.Event) []proto.Message {
	var messages []proto.Message
	for _, event := range events {
		if !strings.HasPrefix(event.Type, "gynt.") {
			continue
		}
		// The SDK marks a block's own events with an attribute that its parser cannot read.
		event.Attributes = slices.DeleteFunc(slices.Clone(event.Attributes), func(a abci.EventAttribute) bool { return a.Key == "mode" })
		if message, err := sdk.ParseTypedEvent(event); err == nil {
			messages = append(messages, message)
		}
	}
	return messages
}
