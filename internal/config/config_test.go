package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/config"
)

func load(t *testing.T, name, content string) (*config.Config, error) {
	dir := t.TempDir()
	assert.NilError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	t.Chdir(dir)
	return config.Load(".", nil, ".")
}

// asSaved returns text in the forms that Windows and editors give it.
func asSaved(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return map[string]string{
		"clean": text, "CRLF": crlf, "BOM": "\ufeff" + text, "UTF-16": string(wide),
		"no final newline": strings.TrimSpace(text), "blank lines and indents": "\n  " + strings.ReplaceAll(text, "\n", " \n\n\t"),
	}
}

func TestFile(t *testing.T) {
	const file = `Mode = "Replay" # recorded
timeout = 1500
client = ["A", "openai/gpt-4o"]
pattern = "billing/**"
require-human-eval = false
min-pass-rate = 0.8
shard = "2/4"
junit-path = "out/é.xml"
[prices]
"gpt-4.1" = { input = 2, output = 8.5 }
[workspace]
packages = ["apps/*"]
`
	want := config.Settings{
		Mode: config.Replay, Timeout: config.Duration(1500 * time.Millisecond), Client: []string{"A", "openai/gpt-4o"},
		Pattern: []string{"billing/**"}, RequireHumanEval: new(false), MinPassRate: 0.8, Shard: config.Shard{Index: 2, Count: 4},
		JUnitPath: config.Path(filepath.Join("out", "é.xml")), Prices: map[string]config.Price{"gpt-4.1": {Input: 2, Output: 8.5}},
		Workspace: []string{"apps/*"}, Parallel: 10, Repeat: 1, Dotenv: true, OutputFormat: config.Pretty,
	}
	for form, content := range asSaved(file) {
		c, err := load(t, config.FileName, content)
		assert.NilError(t, err, form)
		assert.DeepEqual(t, c.Settings, want)

		// The command hands its settings to a test binary as JSON.
		encoded, err := json.Marshal(c)
		assert.NilError(t, err)
		var decoded config.Config
		assert.NilError(t, json.Unmarshal(encoded, &decoded))
		assert.Assert(t, c.Equal(&decoded))
	}
}

func TestFileMistakes(t *testing.T) {
	for content, want := range map[string]string{
		"\nmode = replay":              "bamltest.toml:2:8: ",
		"require_human_eval = true":    `did you mean "require-human-eval"`,
		"# parallel = 1\nparallel=2.5": `bamltest.toml:2:1: parallel: want a whole number, not "2.5"`,
		`mode = ["live", "auto"]`:      "want one value",
		"min-pass-rate = 80":           "must be from 0 to 1",
		`shard = "0/2"`:                "I from 1 to N",
		"timeout = -1":                 "neither milliseconds nor a duration",
		"workspace = 1":                "must be a table",
		"[test]\nmode = 'auto'":        `unknown key "test"`,
		"[prices.m]\ninput = 1":        "a price looks like",
		strings.Repeat("#", 2<<20):     "larger than the limit",
	} {
		_, err := load(t, config.FileName, content)
		assert.ErrorContains(t, err, want)
	}
}

func TestDotenv(t *testing.T) {
	const file = `# Keys
export EXPORTED=one
COMMENTED=two # a comment # with another
DOUBLE="th#ree" # a "quoted" comment
SINGLE='$four'
SPACED = five
HASH=si#x
EMPTY=
UNSET= # fill this in
REFERENCE=${EXPORTED}/${FROM_PROCESS}
BAMLTEST_MODE=auto
`
	t.Setenv("FROM_PROCESS", "real")
	for form, content := range asSaved(file) {
		c, err := load(t, ".env", content)
		assert.NilError(t, err, form)
		assert.DeepEqual(t, c.DotenvVars, map[string]string{
			"EXPORTED": "one", "COMMENTED": "two", "DOUBLE": "th#ree", "SINGLE": "$four", "SPACED": "five", "HASH": "si#x",
			"EMPTY": "", "UNSET": "", "REFERENCE": "one/real", "BAMLTEST_MODE": "auto", "FROM_PROCESS": "real",
		})
		assert.Equal(t, c.Mode, config.Auto)
		_, leaked := os.LookupEnv("EXPORTED")
		assert.Check(t, !leaked)
	}
}
