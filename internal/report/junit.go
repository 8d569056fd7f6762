package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/internal/text"
)

// JUnit writes the run as JUnit XML, with a testsuite for each function.
// A test that needs review is a failure if the run requires human evaluation, and else skipped.
func JUnit(w io.Writer, run *result.Run) error {
	j := junit{newOutput(w), run}
	tests := run.Tests
	if stop := interruption(run); stop != nil {
		tests = append(tests[:len(tests):len(tests)], stop)
	}
	counts := j.count(tests)
	fmt.Fprintf(j, `%s<testsuites name="bamltest" tests="%d" failures="%d" errors="%d" time="%.3f">`+"\n",
		xml.Header, len(tests), counts["failure"], counts["error"], run.DurationMS/1000)
	for _, suite := range byFunction(tests) {
		j.suite(suite)
	}
	j.put("</testsuites>\n")
	return j.Flush()
}

// interruption returns a stand-in test for a run that did not finish, so that no reader takes it for green.
func interruption(run *result.Run) *result.Test {
	message := unfinished(run)
	if message == "" {
		return nil
	}
	return &result.Test{ID: result.ID{Function: "bamltest", Test: "run"}, Sample: result.Sample{Status: result.Error, Message: message}}
}

type junit struct {
	output
	run *result.Run
}

// element names the child of a testcase that gives its verdict; "" is a pass.
func (j junit) element(t *result.Test) string {
	switch {
	case t.Status == result.Passed:
		return ""
	case t.Status == result.Error:
		return "error"
	case t.Status == result.Failed, t.Status == result.NeedsReview && j.run.RequireHumanEval:
		return "failure"
	}
	return "skipped"
}

func (j junit) count(tests []*result.Test) map[string]int {
	counts := map[string]int{}
	for _, t := range tests {
		counts[j.element(t)]++
	}
	return counts
}

func (j junit) suite(suite summary.Group) {
	counts, millis := j.count(suite.Tests), 0.0
	for _, t := range suite.Tests {
		millis += t.DurationMS
	}
	j.put("  <testsuite")
	j.attribute("name", suite.Name)
	fmt.Fprintf(j, ` tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f">`+"\n",
		len(suite.Tests), counts["failure"], counts["error"], counts["skipped"], millis/1000)
	for _, t := range suite.Tests {
		j.testcase(suite.Name, t)
	}
	j.put("  </testsuite>\n")
}

func (j junit) testcase(suite string, t *result.Test) {
	j.put("    <testcase")
	j.attribute("classname", suite)
	j.attribute("name", strings.TrimPrefix(t.String(), t.Function+"::"))
	if t.File != "" {
		j.attribute("file", inWorkspace(t, t.File))
		fmt.Fprintf(j, ` line="%d"`, t.Line)
	}
	fmt.Fprintf(j, ` time="%.3f"`, t.DurationMS/1000)
	element, explanation := j.element(t), t.Explain(false)
	if element == "" && explanation == "" {
		j.put("/>\n")
		return
	}
	if element == "" {
		element = "system-out"
		j.put(">\n      <system-out>")
	} else {
		j.put(">\n      <" + element)
		j.attribute("type", string(t.Status))
		j.attribute("message", gist(t))
		j.put(">")
	}
	for line := range strings.SplitSeq(explanation, "\n") {
		j.escape(line)
		j.put("\n")
	}
	j.put("</" + element + ">\n    </testcase>\n")
}

func (j junit) attribute(name, value string) {
	j.put(" " + name + `="`)
	j.escape(text.Line(value))
	j.put(`"`)
}

func (j junit) escape(s string) { _ = xml.EscapeText(j, []byte(s)) }
