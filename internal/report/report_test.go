package report_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

// The runs in testdata have scripted replies.
func load(tb testing.TB, name string) *result.Run {
	tb.Helper()
	run, err := report.ReadJSON(filepath.Join("testdata", name+".json"))
	assert.NilError(tb, err)
	return run
}

type format func(io.Writer, *result.Run) error

func console(style report.Style) format {
	return func(w io.Writer, run *result.Run) error {
		c := report.NewConsole(w, style)
		c.Plan(len(run.Tests))
		for _, t := range run.Tests {
			c.Started()
			c.Finished(t)
		}
		c.Summary(run)
		return nil
	}
}

var formats = map[string]format{
	"txt":         console(report.Style{}),
	"verbose.txt": console(report.Style{Verbose: true}),
	"json":        report.JSON,
	"xml":         report.JUnit,
	"github.txt":  func(w io.Writer, run *result.Run) error { return report.GitHub(w, run, "app") },
	"md":          report.StepSummary,
	"html":        func(w io.Writer, run *result.Run) error { return report.HTML(w, run, "testdata") },
}

func render(t *testing.T, f format, run *result.Run) string {
	t.Helper()
	var out bytes.Buffer
	assert.NilError(t, f(&out, run))
	return out.String()
}

// A run's JSON is its own golden file, so this also shows that reading it loses nothing.
func TestGolden(t *testing.T) {
	for run, suffixes := range map[string][]string{
		"plain":      {"txt", "verbose.txt", "json", "xml", "github.txt", "md"},
		"eval":       {"txt", "json", "xml", "md"},
		"eval-later": {"json"},
	} {
		for _, suffix := range suffixes {
			t.Run(run+"."+suffix, func(t *testing.T) {
				golden.Assert(t, render(t, formats[suffix], load(t, run)), run+"."+suffix)
			})
		}
	}
}

// enlarge returns a run of n cases: copies of a run's, as rows.
func enlarge(run *result.Run, n int) *result.Run {
	large := *run
	large.Tests = make([]*result.Test, n)
	for i := range n {
		t := *run.Tests[i*len(run.Tests)/n]
		t.Row, t.Order = fmt.Sprint("row-", i), i
		large.Tests[i] = &t
	}
	return &large
}

const hostile = "a\x16=== PASS\x1b[2J\u009b\x00\x7f\u202e\xff\uffff\r::error::forged\n::stop-commands::forged\n  ::add-mask::forged\n##[error]forged " +
	"]]></failure></script><!--<script>alert(1)</script>\n</details>\n```\n# forged | [link](http://example.com) %0A::warning::forged"

// hostileRun has hostile in every place that a model or a data file can fill.
func hostileRun() *result.Run {
	const h = hostile
	value, _ := json.Marshal(map[string]string{h: h})
	value = bytes.ReplaceAll(value, []byte(`\ufffd`), []byte("\xff"))
	call := &result.Call{
		Function: h, Client: h, Model: h, Reply: h, Attempts: []result.Attempt{{Client: h, Error: h}, {Client: h}},
		Prompt: []result.Message{{Role: h, Parts: []result.Part{{Text: h}, {Media: &result.Media{Kind: "image", URL: h}}}}},
	}
	run := &result.Run{Error: h}
	for _, status := range []result.Status{result.Passed, result.NeedsReview, result.Failed, result.Error, result.Skipped} {
		run.Tests = append(run.Tests, &result.Test{
			ID: result.ID{Function: "F", Test: string(status), Client: h, Row: h, ClientChosen: true}, Project: h, File: h, Args: value, Rerun: h,
			Samples: result.Samples{Passed: 1, Total: 2},
			Sample: result.Sample{
				Status: status, Message: h, Value: value, Approved: json.RawMessage("{}"), Checks: map[string]bool{h: false},
				Notes: []string{h}, Call: call, Judges: []*result.Call{call},
				Assertions: []result.Assertion{{
					Name: h, Expression: h, Operands: []result.Operand{{Expression: h, Value: h}},
					Label: &result.Label{Column: h, Expected: "::error::forged", Actual: h},
				}},
			},
		})
	}
	run.Tests[3].Cause = h
	return run
}

func assertInert(t *testing.T, out string) {
	t.Helper()
	assert.Check(t, is.Contains(out, "forged"))
	assert.Check(t, utf8.ValidString(out))
	assert.Check(t, !strings.Contains(out, "##["))
	for line := range strings.SplitSeq(out, "\n") {
		assert.Check(t, !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' }), "%q", line)
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), "::"); ok {
			assert.Check(t, is.Regexp(`^(error|warning|notice) (file=[^,:]*,line=\d+,)?title=[^,:]*::`, command))
		}
	}
}

func TestModelTextStaysText(t *testing.T) {
	run := hostileRun()
	for name, f := range formats {
		if name != "html" {
			t.Run(name, func(t *testing.T) { assertInert(t, render(t, f, run)) })
		}
	}
	t.Run("compare", func(t *testing.T) {
		before := hostileRun()
		for _, test := range before.Tests {
			test.Status, test.Value = result.Passed, json.RawMessage("{}")
		}
		assertInert(t, compared(t, before, run))
	})
	t.Run("json keeps it", func(t *testing.T) {
		var back result.Run
		assert.NilError(t, json.Unmarshal([]byte(render(t, report.JSON, run)), &back))
		assert.Equal(t, back.Tests[0].Call.Reply, strings.ToValidUTF8(hostile, "\ufffd"))
	})
	t.Run("xml is well-formed", func(t *testing.T) {
		var suites struct {
			Failures []string `xml:"testsuite>testcase>failure"`
		}
		assert.NilError(t, xml.Unmarshal([]byte(render(t, report.JUnit, run)), &suites))
		assert.Assert(t, is.Len(suites.Failures, 1))
		assert.Check(t, is.Contains(suites.Failures[0], "]]></failure>"))
	})
	t.Run("markdown has it only in code blocks", func(t *testing.T) {
		for line := range strings.SplitSeq(render(t, report.StepSummary, run), "\n") {
			if !strings.HasPrefix(line, "    ") {
				assert.Check(t, !strings.Contains(line, "<script") && !strings.Contains(line, "[link]") && !strings.HasPrefix(line, "# "), line)
			}
		}
	})
	t.Run("html has only its own scripts", func(t *testing.T) {
		page := render(t, formats["html"], run)
		assert.Equal(t, strings.Count(page, "</script"), 2)
		assert.Check(t, !strings.Contains(page, "<!--"))
	})
}

func TestJSONHasNoNulls(t *testing.T) {
	assert.Check(t, is.Contains(render(t, report.JSON, &result.Run{}), `"tests":[`+"\n]}"))
	test := &result.Test{Repeats: []result.Sample{{}}}
	assert.Check(t, !strings.Contains(render(t, report.JSON, &result.Run{Tests: []*result.Test{test}}), "null"))
	assert.Check(t, is.Nil(test.Repeats[0].Checks), "the run was changed")
}

func TestReadJSON(t *testing.T) {
	for document, want := range map[string]string{
		"\ufeff" + `{"version":1,"tests":[]}`: "",
		"":                                    "is empty",
		`{"version":1,"tests":[`:              "is not a JSON report: unexpected end",
		`{"name":"package"}`:                  `it needs "version" and "tests"`,
		`{"version":2,"tests":{}}`:            "format version 2",
		`{"version":1,"tests":[null]}`:        "test 1 has no known status",
		`{"version":1,"tests":[{"status":"failed","samples":{"passed":2,"total":1}}]}`: "cannot have passed 2 of 1",
	} {
		path := filepath.Join(t.TempDir(), "run.json")
		assert.NilError(t, os.WriteFile(path, []byte(document), 0o666))
		if _, err := report.ReadJSON(path); want == "" {
			assert.Check(t, err)
		} else {
			assert.Check(t, is.ErrorContains(err, want))
			assert.Check(t, is.ErrorContains(err, path))
		}
	}
}

func TestJUnitFollowsTheExitCode(t *testing.T) {
	run := &result.Run{Tests: load(t, "plain").Tests[:1]}
	assert.Check(t, is.Contains(render(t, report.JUnit, run), `<skipped type="needs_review"`))
	run.RequireHumanEval = true
	assert.Check(t, is.Contains(render(t, report.JUnit, run), `<failure type="needs_review"`))
	assert.Check(t, is.Contains(render(t, report.JUnit, &result.Run{Cancelled: true}), `message="the run was cancelled"`))
}

func TestWorkspacePaths(t *testing.T) {
	run := &result.Run{Tests: load(t, "plain").Tests[1:2]}
	run.Tests[0].Project = "services/hr"
	assert.Check(t, is.Contains(render(t, formats["txt"], run), "FAIL   services/hr: ExtractResume::Basic"))
	assert.Check(t, is.Contains(render(t, formats["xml"], run), `file="services/hr/baml_src/resume.baml"`))
	assert.Check(t, is.Contains(render(t, formats["github.txt"], run), "file=app/services/hr/baml_src/resume.baml,line=35,"))
}

func TestStepSummaryFits(t *testing.T) {
	out := render(t, report.StepSummary, enlarge(load(t, "plain"), 10_000))
	assert.Check(t, len(out) < 1<<20, "%d bytes", len(out))
	assert.Check(t, is.Regexp(`</details>\n\n\d+ more entries did not fit[^\n]*\n$`, out[len(out)-300:]))
}

func TestHTMLImages(t *testing.T) {
	image := base64.StdEncoding.EncodeToString(golden.Get(t, "baml_src/receipt.png"))
	run := load(t, "plain")
	assert.Equal(t, strings.Count(render(t, formats["html"], enlarge(run, 100)), image), 1)

	root := t.TempDir()
	assert.NilError(t, os.Mkdir(filepath.Join(root, "baml_src"), 0o777))
	assert.NilError(t, os.WriteFile(filepath.Join(root, "private.png"), golden.Get(t, "baml_src/receipt.png"), 0o666))
	assert.NilError(t, os.WriteFile(filepath.Join(root, "baml_src", "text.png"), []byte("KEY=1"), 0o666))
	assert.NilError(t, os.WriteFile(filepath.Join(root, "baml_src", "huge.png"), make([]byte, 8<<20+1), 0o666))
	for file, want := range map[string]string{
		"private.png":             "cannot be read from baml_src",
		"baml_src/../private.png": "cannot be read from baml_src",
		"baml_src/gone.png":       "cannot be read from baml_src",
		"baml_src/text.png":       "not in a format that browsers show",
		"baml_src/huge.png":       "larger than 8 MiB",
	} {
		run.Tests[5].Call.Prompt[1].Parts[0].Media.File = file
		page := render(t, func(w io.Writer, run *result.Run) error { return report.HTML(w, run, root) }, run)
		assert.Check(t, strings.Contains(page, want) && !strings.Contains(page, ";base64,"), file)
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrors(t *testing.T) {
	for _, name := range []string{"json", "xml", "github.txt", "md", "html"} {
		assert.Check(t, is.ErrorIs(formats[name](fullDisk{}, load(t, "plain")), errFull), name)
	}
}

func BenchmarkReport(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		run, later := enlarge(load(b, "eval"), n), enlarge(load(b, "eval"), n)
		for _, t := range later.Tests[:n/10] {
			t.Status, t.Value, t.Samples.Passed = result.Failed, json.RawMessage(`"Bug"`), 0
		}
		names, runs := split(run, 4)
		measure := func(name string, f format) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					assert.NilError(b, f(io.Discard, run))
				}
			})
		}
		for _, name := range []string{"txt", "json", "xml", "github.txt", "md", "html"} {
			measure(name, formats[name])
		}
		measure("compare", func(w io.Writer, run *result.Run) error { return report.Compare(run, later).Write(w, report.Style{}) })
		measure("merge", func(io.Writer, *result.Run) error {
			_, err := report.Merge(names, runs)
			return err
		})
	}
}
