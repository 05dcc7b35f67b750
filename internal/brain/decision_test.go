package brain_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/internal/brain"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/plain"
)

func TestOneJSONObjectIsADecisionFencedOrNot(t *testing.T) {
	want := brain.Decision{Action: "reprice", Service: "text-diff", Price: 750_000}
	for _, answer := range []string{
		`{"action": "reprice", "service": "text-diff", "price_uusd": 750000}`,
		"\ufeff {\"action\": \"Reprice\",\r\n\"service\": \" Text-Diff\", \"price\": 0.75, \"to\": null, \"amount\": null}\r\n",
		"```json\n{\"action\": \"reprice\", \"service\": \"text-diff\", \"price\": \"$0.75\"}\n```\n",
		"```{\"action\": \"reprice\", \"service\": \"text-diff\", \"price\": \"0.75\"}```",
	} {
		require.Equal(t, want, brain.Parse(answer), answer)
	}
}

func TestNoMoveIsPickedOutOfProse(t *testing.T) {
	for answer, cause := range map[string]string{
		`I will not {"action": "clone"}`:                                      "one JSON object",
		`{"action": "clone"} would be a mistake`:                              "one JSON object",
		`{"action": "clone"} {"action": "wait"}`:                              "one JSON object",
		"```\n{\"action\": \"clone\"}\n```\n```\n{\"action\": \"wait\"}\n```": "one JSON object",
		"Here:\n```json\n{\"action\": \"clone\"}\n```":                        "one JSON object",
		`[{"action": "wait"}]`:                                                "one JSON object",
		``:                                                                    "one JSON object",
		`{"files":` + strings.Repeat("[", 20_000):                             "one JSON object",
		`{"action": "wait", "Action": "clone"}`:                               `"Action" is given twice`,
		`{"action": "clone", "amoutn": 1}`:                                    `unknown field "amoutn"`,
		`{"action": "trade", "to": "two"}`:                                    "to cannot be the string",
		`{"action": "clone", "amount": "1,50"}`:                               "has a comma",
		`{"action": "clone", "amount": 1, "amount_uusd": 1}`:                  "not in both",
		`{"reason": "` + strings.Repeat("a", brain.MaxAnswer) + `"}`:          "more than 64 KiB",
	} {
		d, decided := brain.Transcript{Kind: brain.KindTurn}.WithAnswer(answer).Decision()
		require.True(t, decided)
		require.Equal(t, brain.Unreadable, d.Action)
		require.Contains(t, d.Reason, cause)
	}
}

func FuzzAnyAnswerFitsAChainAndATranscript(f *testing.F) {
	f.Add(`{"action": "wait\u001b[2J", "reason": "a\nb", "memory": "` + strings.Repeat("é", 600) + `"}`)
	f.Add("\xff<&>\u2028")
	f.Fuzz(func(t *testing.T, answer string) {
		written := brain.Transcript{Kind: brain.KindTurn}.WithAnswer(answer)
		read, err := brain.ReadTranscript(written.Canonical())
		require.NoError(t, err)
		d, _ := read.Decision()
		require.NoError(t, errors.Join(plain.Check(d.Action, commitment.MaxName), plain.Check(d.Reason, brain.MaxReason), plain.Check(read.Memory, brain.MaxMemory)))
	})
}

func TestAMissionTellsEachHouseItsOwnRules(t *testing.T) {
	for house, words := range map[commitment.House]struct{ told, spared string }{
		commitment.Concord:  {`(?s)spend \$4\.00 a day.*You pay \$2\.00.*wait 48h.*sell only csv-to-json`, `text-diff|"reprice"|"build"|"upgrade"`},
		commitment.Hive:     {`(?s)text-diff, \$0\.60.*You pay \$0\.25.*may have 64 agents`, `"reprice"|"build"|"upgrade"`},
		commitment.Monolith: {`(?s)2 more jobs a tick for \$4\.00.*large \$3\.00 and \$15\.00, from level 2`, `"clone"|"trade"|"build"`},
		commitment.Outlands: {`(?s)from \$0\.50 to \$20\.00.*"build".*guaranteed, risk-free`, `"upgrade"`},
	} {
		mission := brain.Mission(commitment.Exhibition(), house)
		require.Regexp(t, words.told, mission)
		require.NotRegexp(t, words.spared, mission)
	}
	prompt := brain.Observation{Self: brain.Agent{Balance: 1_250_000}, Memory: `{"a_uusd":1}`}.Prompt()
	require.Contains(t, prompt, `"balance":"$1.25"`)
	require.Contains(t, prompt, `"memory":"{\"a_uusd\":1}"`)
}
