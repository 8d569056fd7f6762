package e2e

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

// hostile tries to forge a result in each format, and to take over a terminal.
const hostile = "x\n\x16=== RUN   TestForged\n\x16--- PASS: TestForged (0.00s)\n--- PASS: TestForged (0.00s)\n\x16PASS\n" +
	"\x1b[2J\x1b]0;title\x07\u009b31m\u202e\r::error::Forged\n::error file=a::Forged\n  ::add-mask::Forged\n##[error]Forged%0A::error::Forged\n" +
	"]]></failure></testcase><testcase name=\"Forged\"/><script>Forged</script>\n```\n# Forged\n\x00\ufffe"

func assertInert(t *testing.T, where, output string) {
	t.Helper()
	assert.Check(t, cmp.Contains(output, "Forged"), "%s lacks the text", where)
	assert.Check(t, utf8.ValidString(output), "%s is not UTF-8", where)
	for line := range strings.Lines(output) {
		acts := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e' })
		ours := strings.HasPrefix(line, "::error file=baml_src/") || strings.HasPrefix(line, "::warning file=baml_src/")
		if acts || strings.Contains(line, "##[") && !ours || strings.HasPrefix(strings.TrimSpace(line), "::") && !ours {
			t.Errorf("%s has the line %q", where, line)
			return
		}
	}
}

func TestHostileTextForgesNothing(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.serve(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch gjson.GetBytes(body, "messages.0.content.0.text").Str {
		case "json":
			http.Error(w, `{"error":{"message":`+quoteBytes(hostile+"\xff")+`}}`, http.StatusInternalServerError)
		case "page":
			http.Error(w, hostile+"\xff", http.StatusUnauthorized)
		default:
			speak(w, r, hostile+"\xff")
		}
	})
	s.write("baml_src/tests.baml", sayTest("Reply", "")+sayTest("Error", "json")+sayTest("Rejected", "page")+sayTest("Rows", "")+
		"test Unjudged {\n  functions [Say]\n  args { reply \"a\" }\n}\n"+
		"function Judge() -> bool {\n  client Echo\n  prompt #\"a\"#\n}\ntest Unparsed {\n  functions [Judge]\n  args {}\n}\n")
	s.write("baml_src/Say.Rows.jsonl", `{"id":`+quoteBytes(hostile)+`,"reply":"a"}`+"\n"+`{"id":"::error::Forged","reply":"a"}`+"\n")
	const cases = 7
	s.env = append(s.env, "GITHUB_STEP_SUMMARY=summary.md")

	for _, command := range []string{"test --mode record", "test --mode replay -v", "test --junit --html report.html --output-format github"} {
		assertInert(t, command, s.run(1, "bamltest", strings.Fields(command)...).output())
	}
	assertInert(t, "the step summary", strings.NewReplacer("::", "", "##[", "").Replace(s.read("summary.md")))
	assert.Check(t, !strings.Contains(s.read("report.html"), "<script>Forged"))
	var junit struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	assert.NilError(t, xml.Unmarshal([]byte(s.read("junit-report.xml")), &junit))
	assert.Check(t, cmp.Len(junit.Cases, cases))

	p := s.run(1, "bamltest", "test", "--output-format", "json")
	assert.Check(t, utf8.ValidString(p.stdout.String()) && json.Valid([]byte(p.stdout.String())))
	s.write("run.json", p.stdout.String())
	assertInert(t, "merge", s.run(1, "bamltest", "merge", "run.json").output())
	assertInert(t, "render", s.run(0, "bamltest", "render").output())
	assert.Check(t, !strings.Contains(s.run(0, "bamltest", "review", "--suggest").output(), "Forged"))
	p = s.start("bamltest", "review")
	p.exitCode()
	assertInert(t, "review", p.output())

	assert.NilError(t, goModule(s.dir))
	s.run(0, "bamltest", "generate")
	var printed strings.Builder
	verdicts := map[string]string{}
	for line := range strings.Lines(s.run(1, "go", "test", "-vet=off", "-json", "./baml_tests").stdout.String()) {
		var event struct{ Action, Test, Output string }
		assert.NilError(t, json.Unmarshal([]byte(line), &event))
		printed.WriteString(event.Output)
		if event.Action != "output" {
			assert.Check(t, event.Action != "pass", line)
			name, _, _ := strings.Cut(event.Test, "/")
			verdicts[name] = event.Action
		}
	}
	assertInert(t, "go test -json", printed.String())
	assert.DeepEqual(t, verdicts, map[string]string{
		"": "fail", "TestSay_Reply": "fail", "TestSay_Error": "fail", "TestSay_Rejected": "fail", "TestSay_Rows": "fail",
		"TestSay_Unjudged": "skip", "TestJudge_Unparsed": "fail",
	})
}
