package judgecli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/judge/runtimes"
)

type runtimeRecord struct {
	Name      string `json:"name"      table:"RUNTIME"`
	Class     string `json:"class"     table:"CLASS"`
	Available bool   `json:"available" table:"WORKS"`
	Detail    string `json:"detail"    table:"FOUND"`
}

type diagnosis struct {
	OK        bool            `json:"ok"`
	Sandbox   string          `json:"sandbox"`
	Problem   string          `json:"problem,omitempty"`
	Home      string          `json:"home"`
	PublicKey string          `json:"public_key,omitempty"`
	Runtimes  []runtimeRecord `json:"runtimes"`
}

func (s *settings) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Say what this machine can sandbox, by trying it", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, out *render.Printer, _ []string) error {
		d := diagnosis{Home: s.home, Runtimes: []runtimeRecord{}}
		h, err := s.open(cmd.Context())
		if err != nil {
			d.Problem = err.Error()
			return errors.Join(err, show(out, *asJSON, d, func() {}))
		}
		defer h.Home.Close()
		d.OK, d.Sandbox, d.PublicKey = true, h.Judge.Sandbox(), h.Home.PublicKey()
		for _, r := range runtimes.All() {
			toolchain, err := h.Judge.Toolchain(cmd.Context(), r.Name)
			line := runtimeRecord{r.Name, r.Class.Name, err == nil, toolchain.Found}
			if err != nil {
				line.Detail = err.Error()
			}
			d.Runtimes = append(d.Runtimes, line)
		}
		return show(out, *asJSON, d, func() {
			out.Linef("sandbox     %s\nhome        %s\npublic key  %s\n", d.Sandbox, plain.Line(d.Home), d.PublicKey)
			out.Table(d.Runtimes)
		})
	})
	return cmd
}
