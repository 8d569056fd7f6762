package notation_test

import (
	"flag"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/prompt/notation"
	"github.com/bamltest/bamltest/internal/value"
)

// The exact text of both notations is held to recordings of baml-cli in package prompt.

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func TestYAMLReadsBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", "true", " ", "\n", "\t", "\r", "\x01", ":", "-", "?", "#", "'", `"`, `\`, "[", "|", strings.Repeat("x", 130)})
	texts := rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		key, text := texts.Draw(t, "key"), texts.Draw(t, "text")
		written := notation.YAML(value.List{value.NewMap(1).Set(key, value.List{value.String(text), value.String("end")})})
		var read []map[string][]string
		assert.NilError(t, yaml.Unmarshal([]byte(written), &read), written)
		assert.DeepEqual(t, read, []map[string][]string{{key: {text, "end"}}})
	})
}
