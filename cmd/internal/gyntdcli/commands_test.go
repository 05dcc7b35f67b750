package gyntdcli

import (
	"regexp"
	"strings"
	"testing"

	gogoproto "github.com/cosmos/gogoproto/proto"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
)

func TestEveryMessageAndQueryHasACommand(t *testing.T) {
	root := newRoot(t.TempDir())
	kebab := regexp.MustCompile(`(.)([A-Z])`)
	found := 0

	gogoproto.HybridResolver.RangeFiles(func(file protoreflect.FileDescriptor) bool {
		if !strings.HasPrefix(string(file.Package()), "gynt.") || file.Services().Len() == 0 {
			return true
		}
		service := file.Services().Get(0)
		group := map[protoreflect.Name]string{"Msg": "tx", "Query": "query"}[service.Name()]
		for i := range service.Methods().Len() {
			name := strings.ToLower(kebab.ReplaceAllString(string(service.Methods().Get(i).Name()), "$1-$2"))
			path := []string{group, string(file.Package().Parent().Name()), name}
			cmd, _, err := root.Find(path)
			require.NoError(t, err)
			require.Equal(t, "gyntd "+strings.Join(path, " "), cmd.CommandPath())
			found++
		}
		return true
	})
	require.Greater(t, found, 40)
}
