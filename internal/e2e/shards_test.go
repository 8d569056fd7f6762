package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/result"
)

// runShards runs four shards, and returns the names of their reports.
func (s *sandbox) runShards(args ...string) (reports []string) {
	for i := range 4 {
		p := s.start("bamltest", slices.Concat(args, []string{"--shard", fmt.Sprint(i+1, "/4"), "--output-format", "json"})...)
		assert.Assert(s.t, p.exitCode() <= result.ExitNeedsReview, p.output())
		reports = append(reports, fmt.Sprint("shard", i+1, ".json"))
		s.write(reports[i], p.stdout.String())
	}
	return reports
}

func TestShardsMergeIntoTheWholeRun(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.dir = s.path("workspace")
	var rows strings.Builder
	rows.WriteString("id,reply\n")
	for i := range 13 {
		fmt.Fprintf(&rows, "r%d,%s\n", i, []string{"ok", "wrong", "ok", "STATUS 500 down"}[i%4])
	}
	for _, root := range []string{"billing", "search"} {
		s.write(root+"/baml_src/client.baml", echoSource+clientSource("Other", "openai", `model "other";base_url env.MOCK_URL;api_key "unchecked"`))
		s.write(root+"/baml_src/tests.baml", sayTest("Rows", "")+sayTest("Plain", "ok")+"test Unjudged {\n  functions [Say]\n  args { reply \"hm\" }\n}\n")
		s.write(root+"/baml_src/Say.Rows.csv", rows.String())
	}
	const cases = 2 * 2 * 15
	args := []string{"test", "--all", "--client", "Echo", "--client", "Other"}
	times := regexp.MustCompile(`"(duration|latency)_ms":\s*[\d.e+-]+|time(stamp)?="[^"]*"|[\d.]+m?s\b`)
	untimed := func(args ...string) [2]string {
		p := s.run(1, "bamltest", append(args, "--output-format", "json", "--junit")...)
		return [2]string{times.ReplaceAllString(p.stdout.String(), ""), times.ReplaceAllString(s.read("junit-report.xml"), "")}
	}
	whole := untimed(args...)
	assert.Equal(t, s.provider.requests.Swap(0), int64(cases))

	reports := s.runShards(args...)
	assert.Equal(t, s.provider.requests.Swap(0), int64(cases))
	assert.DeepEqual(t, untimed("merge", reports[2], reports[0], reports[3], reports[1]), whole)

	assert.Check(t, cmp.Contains(s.run(5, "bamltest", "merge", reports[0], reports[1], reports[3]).output(), "shard 3/4 is missing"))
	assert.Check(t, cmp.Contains(s.run(5, "bamltest", slices.Concat([]string{"merge"}, reports, reports[1:2])...).output(), "shard 2/4 is repeated"))

	s.write("repeated.json", s.run(1, "bamltest", append(args, "--shard", "4/4", "--repeat", "2", "--output-format", "json")...).stdout.String())
	assert.Check(t, cmp.Contains(s.run(5, "bamltest", "merge", reports[0], reports[1], reports[2], "repeated.json").output(), "repeated.json"))
	s.provider.requests.Store(0)

	// Shards that record, one after another, must still agree on the split.
	s.run(1, "bamltest", append([]string{"merge"}, s.runShards(append(args, "--mode", "auto")...)...)...)
	assert.Equal(t, s.provider.requests.Swap(0), int64(cases))
}

func TestShardsAreBalancedByRecordedLatency(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var tests strings.Builder
	for i := range 24 {
		tests.WriteString(sayTest(fmt.Sprintf("T%02d", i), "ok"))
	}
	s.write("baml_src/tests.baml", tests.String())
	s.run(0, "bamltest", "test", "--mode", "record")
	// Two tests take as long as eleven others each, and dealing in turn would give both to one shard.
	latency := regexp.MustCompile(`"latency_ms": \d+`)
	for name, content := range s.filesIn("baml_recordings") {
		ms := "100"
		if strings.Contains(name, "-T00-") || strings.Contains(name, "-T04-") {
			ms = "1100"
		}
		s.write(name, latency.ReplaceAllString(content, `"latency_ms": `+ms))
	}
	reports := s.runShards("test", "--mode", "replay")
	for _, name := range reports {
		var run result.Run
		assert.NilError(t, json.Unmarshal([]byte(s.read(name)), &run))
		var total int64
		for _, test := range run.Tests {
			total += test.Call.LatencyMS
		}
		assert.Equal(t, total, int64(1100), name)
	}
	assert.Check(t, cmp.Len(s.report(0, append([]string{"merge"}, reports...)...).Tests, 24))
}
