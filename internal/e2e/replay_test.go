package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/result"
)

const (
	keyed       = `model "m";base_url env.MOCK_URL;api_key env.MOCK_KEY`
	vertexKeyed = `;base_url env.MOCK_URL;query_params { key env.MOCK_KEY }`
)

var everyDialect = [][3]string{
	{"Chat", "openai", keyed},
	{"Responses", "openai-responses", keyed},
	{"Transcriptions", "openai-transcriptions", keyed},
	{"Azure", "azure-openai", `base_url env.MOCK_URL;api_version "2024-10-21";api_key env.MOCK_KEY`},
	{"Anthropic", "anthropic", keyed},
	{"Google", "google-ai", keyed},
	{"VertexGemini", "vertex-ai", `model "gemini"` + vertexKeyed},
	{"VertexClaude", "vertex-ai", `model "claude";anthropic_version "vertex-2023-10-16"` + vertexKeyed},
	{"Bedrock", "aws-bedrock", `model "m";region "us-west-2";endpoint_url env.MOCK_URL;access_key_id env.MOCK_ID;secret_access_key env.MOCK_KEY`},
	{"Fallback", "fallback", "strategy [Down, Anthropic]"},
	{"RoundRobin", "round-robin", "strategy [Chat, Google]"},
}

// recordEveryDialect records, on each client, a test that passes, one that fails and one that needs review.
// No two replies are alike, so a replay of the wrong one shows. The server is then stopped, and its variables unset.
func recordEveryDialect(t *testing.T) (*sandbox, *result.Run) {
	s := newSandbox(t)
	var source strings.Builder
	source.WriteString(clientSource("Down", "openai", keyed+`;headers { "x-down" "yes" }`) + "class Ticket {\n  number int @description(#\"\n    one\n    two\n  \"#)\n}\n")
	for _, client := range everyDialect {
		kind, file := "image", "photo.png"
		if client[0] == "Transcriptions" {
			kind, file = "audio", "clip.wav"
		}
		source.WriteString(clientSource(client[0], client[1], client[2]) + fmt.Sprintf(
			"function Ask%[1]s(file: %[2]s, note: string) -> Ticket {\n  client %[1]s\n  prompt #\"\n    {{ _.role('user') }}\n    {{ note }}\n    {{ ctx.output_format }}\n    {{ file }}\n  \"#\n}\n",
			client[0], kind))
		for _, test := range [][2]string{{"Passes", "@@assert({{ this.number > 0 }})"}, {"Fails", "@@assert({{ this.number < 0 }})"}, {"Unjudged", ""}} {
			fmt.Fprintf(&source, "test %s {\n  functions [Ask%s]\n  args {\n    file { file %q }\n    note #\"\n      two\n      lines\n    \"#\n  }\n  %s\n}\n", test[0], client[0], file, test[1])
		}
	}
	s.write("baml_src/main.baml", source.String())
	s.write("baml_src/photo.png", "\x89PNG\r\n\x1a\npixels")
	s.write("baml_src/clip.wav", "RIFF....WAVEsamples")
	var replies atomic.Int64
	server := s.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Down") != "" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		speak(w, r, fmt.Sprintf("Here it is:\r\n{\"number\": %d}\n", replies.Add(1)))
	})
	s.env = append(s.env, "MOCK_KEY=scripted-key", "MOCK_ID=SCRIPTEDID", "AWS_EC2_METADATA_DISABLED=true")
	recorded := s.report(1, "test", "--mode", "record")
	assert.Equal(t, int(replies.Load()), 3*len(everyDialect))
	server.Close()
	s.provider.Close()
	s.env = []string{"AWS_EC2_METADATA_DISABLED=true", "BAMLTEST_MODE=replay"}
	// The sandbox always sets MOCK_URL.
	s.write("baml_src/main.baml", strings.ReplaceAll(source.String(), "MOCK_URL", "OTHER_URL"))
	return s, recorded
}

// verdicts returns all of a run that a replay must keep.
func verdicts(t *testing.T, run *result.Run, replayed bool) (lines []string) {
	t.Helper()
	for _, test := range run.Tests {
		assert.Assert(t, test.Status != result.Error, "%s: %s", test.Name(), test.Message)
		c := test.Call
		assert.Equal(t, c.Replayed, replayed, test.Name())
		assert.Equal(t, *c.Usage, result.Usage{Input: 11, Output: 7}, test.Name())
		lines = append(lines, fmt.Sprintf("%s %q by %s %s %s: %q %s %d",
			outcome(test), test.Notes, c.Client, c.Provider, c.Model, c.Reply, c.FinishReason, c.LatencyMS))
	}
	return lines
}

func outcome(t *result.Test) string {
	return fmt.Sprintf("%s %s %q %s", t.Name(), t.Status, t.Message, t.Value)
}

func TestReplayOfEveryDialect(t *testing.T) {
	t.Parallel()
	s, recorded := recordEveryDialect(t)
	want, recordings := verdicts(t, recorded, false), s.filesIn("baml_recordings")
	assert.Assert(t, cmp.Len(want, 3*len(everyDialect)))
	assert.Assert(t, cmp.Len(recordings, len(want)))

	assert.DeepEqual(t, verdicts(t, s.report(1, "test"), true), want)

	// Another checkout, with Windows' line endings, another port and another key.
	other := newSandbox(t)
	for name, content := range s.filesIn(".") {
		if strings.HasSuffix(name, ".baml") || strings.HasPrefix(name, "baml_recordings/") {
			other.write(name, strings.ReplaceAll(content, "\n", "\r\n"))
		} else if strings.HasPrefix(name, "baml_src/") {
			other.write(name, content)
		}
	}
	other.env = []string{"OTHER_URL=" + other.provider.URL, "MOCK_KEY=another-key", "MOCK_ID=ANOTHERID", "AWS_EC2_METADATA_DISABLED=true"}
	converted := other.filesIn("baml_recordings")
	assert.DeepEqual(t, verdicts(t, other.report(1, "test", "--mode", "auto"), true), want)
	assert.DeepEqual(t, other.filesIn("baml_recordings"), converted)

	other.write("baml_src/photo.png", "\x89PNG\r\n\x1a\nPIXELS")
	other.write("baml_src/clip.wav", "RIFF....WAVESAMPLES")
	for _, missed := range other.report(1, "test", "--mode", "replay").Tests {
		assert.Check(t, cmp.Regexp(`(?s)the request differs.*\n- .*sha256:.*\n\+ .*sha256:`, missed.Message), missed.Name())
	}
	assert.Equal(t, other.provider.requests.Load(), int64(0))

	assert.NilError(t, goModule(s.dir))
	s.run(0, "bamltest", "generate")
	s.run(1, "bamltest", "test", "-i", "AskChat::Fails") // so that the next results can only be go test's
	output := s.run(1, "go", "test", "-vet=off", "-v", "./baml_tests").output()
	underGoTest, notPassed := s.lastRun(), slices.DeleteFunc(recorded.Tests, func(t *result.Test) bool { return t.Status == result.Passed })
	assert.Assert(t, cmp.Len(underGoTest, len(notPassed)))
	for i, test := range underGoTest {
		assert.Equal(t, outcome(test), outcome(notPassed[i]))
	}
	for _, verdict := range []string{"PASS", "FAIL", "SKIP"} {
		assert.Equal(t, strings.Count(output, "\n--- "+verdict), len(everyDialect), output)
	}
	assert.DeepEqual(t, s.filesIn("baml_recordings"), recordings)
}

func TestAnUnreadableRecordingIsNamedAndKept(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("baml_src/tests.baml", sayTest("A", "ok"))
	s.run(0, "bamltest", "test", "--mode", "record")
	name := slices.Collect(maps.Keys(s.filesIn("baml_recordings")))[0]
	sound := s.read(name)
	for _, damage := range [][2]string{
		{"is damaged", sound[:len(sound)/2]},
		{"is damaged", ""},
		{"is damaged", strings.Replace(sound, `"reply"`, `"replay"`, 1)},
		{"has a merge conflict", "<<<<<<< HEAD\n" + sound + "=======\n" + sound + ">>>>>>> theirs\n"},
		{"upgrade bamltest", strings.Replace(sound, `"version": 1`, `"version": 2`, 1)},
	} {
		s.write(name, damage[1])
		for _, mode := range []string{"record", "replay", "auto"} {
			got := s.report(1, "test", "--mode", mode).Tests[0]
			assert.Equal(t, got.Status, result.Error)
			assert.Check(t, cmp.Regexp("^"+name+".*"+damage[0], got.Message))
		}
		assert.Equal(t, s.provider.requests.Load(), int64(1))
		assert.Check(t, cmp.Contains(s.run(5, "bamltest", "prune").output(), name))
		assert.Equal(t, s.read(name), damage[1])
	}
	s.run(0, "bamltest", "test", "--mode", "live")
}

func TestAnEditedPromptCostsOnlyItsOwnRequests(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	for f := range 50 {
		var source strings.Builder
		fmt.Fprintf(&source, "function F%[1]d(n: int) -> string {\n  client Echo\n  prompt #\"first %[1]d {{ n }}\"#\n}\n", f)
		for n := range 20 {
			fmt.Fprintf(&source, "test T%[1]d {\n  functions [F%[2]d]\n  args { n %[1]d }\n  @@assert({{ ' %[2]d %[1]d' in this }})\n}\n", n, f)
		}
		s.write(fmt.Sprintf("baml_src/f%d.baml", f), source.String())
	}
	auto := func(want int64) {
		t.Helper()
		s.run(0, "bamltest", "test", "--mode", "auto")
		assert.Equal(t, s.provider.requests.Swap(0), want)
	}
	auto(1000)
	before := s.filesIn("baml_recordings")
	assert.NilError(t, replaceIn(s.path("baml_src/f17.baml"), "first", "second"))
	auto(20)
	after := s.filesIn("baml_recordings")
	assert.Equal(t, len(after), 1000)
	for name, content := range after {
		assert.Equal(t, content != before[name], strings.Contains(name, "/F17-"), name)
	}
	auto(0)
}
