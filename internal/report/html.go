package report

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/templates"
)

// HTML writes the run as one page that needs no other file and no network.
// Images of prompts are read from below root, the folder of the project or workspace.
//
// The page is data and a script that draws only what is on view, which is what keeps it fast.
func HTML(w io.Writer, run *result.Run, root string) error {
	// A browser hashes the text after it has normalised line ends, which a checkout may have changed.
	style := strings.ReplaceAll(templates.ReportCSS, "\r\n", "\n")
	script := strings.ReplaceAll(templates.ReportJS, "\r\n", "\n")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + hashSource(style) + "; script-src " + hashSource(script)
	fill := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script)
	head, tail, _ := strings.Cut(templates.ReportHTML, "{{data}}")

	out := newOutput(w)
	out.put(fill.Replace(head))
	// The encoder writes "<" as an escape, so nothing in the data can end its script element.
	encoder := json.NewEncoder(out)
	parts := newPartTable(root)
	out.put(`{"tests":[`)
	for i, t := range run.Tests {
		if i > 0 {
			out.put(",")
		}
		if err := encoder.Encode(newPageTest(t, parts)); err != nil {
			return err
		}
	}
	out.put(`],"run":`)
	if err := encoder.Encode(newPageRun(run, parts)); err != nil {
		return err
	}
	out.put("}" + fill.Replace(tail))
	return out.Flush()
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// The types below are what report.js reads. Values are text, since JavaScript would turn 3.0 into 3.

type pageRun struct {
	Headline string          `json:"headline"`
	Spending string          `json:"spending"`
	Fault    string          `json:"fault"`
	PlotsBy  string          `json:"plotsBy"`
	Plots    []pagePlot      `json:"plots"`
	Tables   []summary.Table `json:"tables"`
	Parts    []pagePart      `json:"parts"`
}

// A pagePlot is the line of one client or function in both plots.
type pagePlot struct {
	Name     string    `json:"name"`
	Passed   int       `json:"passed"`
	Review   int       `json:"review"`
	Total    int       `json:"total"`
	Errors   int       `json:"errors"`
	Rate     string    `json:"rate"`
	Latency  []float64 `json:"latency"`  // the 5th, 25th, 50th, 75th and 95th percentiles; nil without calls
	Readable []string  `json:"readable"` // the same, as text
}

type pageTest struct {
	Name   string `json:"name"`
	Case   string `json:"case"`             // the name without the client: the line of the grid
	Client string `json:"client,omitempty"` // if it was chosen: the column
	Place  string `json:"place"`
	Line   int    `json:"line"`
	Args   string `json:"args,omitempty"`
	Rerun  string `json:"rerun,omitempty"`
	Score  string `json:"score,omitempty"`
	Flaky  bool   `json:"flaky,omitempty"`
	pageSample
	Repeats []pageSample `json:"repeats,omitempty"`
}

type pageSample struct {
	Status     result.Status      `json:"status"`
	Message    string             `json:"message,omitempty"`
	Value      string             `json:"value,omitempty"`
	Changes    []string           `json:"changes,omitempty"`
	Assertions []result.Assertion `json:"assertions,omitempty"`
	Notes      []string           `json:"notes,omitempty"`
	Call       *pageCall          `json:"call,omitempty"`
	Judges     []*pageCall        `json:"judges,omitempty"`
}

type pageCall struct {
	Function string        `json:"function"`
	Source   string        `json:"source,omitempty"` // "" if no model answered
	Latency  string        `json:"latency"`
	Prompt   []pageMessage `json:"prompt,omitempty"`
	Reply    string        `json:"reply"`
	Attempts []string      `json:"attempts,omitempty"`
}

type pageMessage struct {
	Role  string `json:"role"`
	Parts []int  `json:"parts"` // in pageRun.Parts
}

func newPageRun(run *result.Run, parts *partTable) pageRun {
	page := pageRun{
		Headline: headline(run, Style{}), Spending: summary.Spending(run.Tests), Fault: unfinished(run),
		PlotsBy: "client", Tables: summary.Tables(run.Tests), Parts: parts.parts,
	}
	groups := summary.ByClient(run.Tests)
	if len(groups) == 0 {
		page.PlotsBy, groups = "function", byFunction(run.Tests)
	}
	for _, group := range groups {
		score := summary.ScoreOf(group.Tests)
		plot := pagePlot{Name: group.Name, Passed: score.Passed, Total: score.Total, Errors: score.Errors, Rate: score.Percent()}
		var calls summary.Calls
		for _, t := range group.Tests {
			calls.AddTest(t)
			for _, sample := range t.Runs() {
				if sample.Status == result.NeedsReview {
					plot.Review++
				}
			}
		}
		if calls.Count > 0 {
			for _, percentile := range [...]float64{5, 25, 50, 75, 95} {
				latency := calls.Latency(percentile)
				plot.Latency, plot.Readable = append(plot.Latency, latency), append(plot.Readable, summary.Millis(latency))
			}
		}
		page.Plots = append(page.Plots, plot)
	}
	return page
}

func newPageTest(t *result.Test, parts *partTable) pageTest {
	anyClient := result.Test{ID: t.ID, Project: t.Project}
	anyClient.ClientChosen = false
	page := pageTest{
		Name: t.Name(), Case: anyClient.Name(), Place: inWorkspace(t, t.File), Line: t.Line, Args: result.Indent(t.Args),
		Rerun: t.Rerun, Flaky: t.Samples.Flaky(), pageSample: newPageSample(t.Project, t.Sample, parts),
	}
	if t.ClientChosen {
		page.Client = t.Client
	}
	if len(t.Repeats) > 1 {
		page.Score = summary.Score{Samples: t.Samples}.Fraction()
		for _, sample := range t.Repeats {
			page.Repeats = append(page.Repeats, newPageSample(t.Project, sample, parts))
		}
	}
	return page
}

func newPageSample(project string, s result.Sample, parts *partTable) pageSample {
	page := pageSample{
		Status: s.Status, Message: s.Message, Value: result.Indent(s.Value), Assertions: s.Assertions, Notes: s.Notes,
		Call: newPageCall(project, s.Call, parts),
	}
	// The page draws assertions itself.
	for _, a := range s.Assertions {
		if !a.Passed {
			page.Message = strings.TrimSpace(strings.Replace(page.Message, a.Explain(), "", 1))
		}
	}
	if len(s.Approved) > 0 && len(s.Value) > 0 {
		page.Changes = result.Changes(s.Approved, s.Value)
	}
	for _, judge := range s.Judges {
		if judge != nil {
			page.Judges = append(page.Judges, newPageCall(project, judge, parts))
		}
	}
	return page
}

func newPageCall(project string, c *result.Call, parts *partTable) *pageCall {
	if c == nil {
		return nil
	}
	page := &pageCall{Function: c.Function, Latency: summary.Millis(float64(c.LatencyMS)), Reply: c.Reply}
	if c.Answered() {
		page.Source = c.Source()
	}
	for _, m := range c.Prompt {
		message := pageMessage{Role: m.Role, Parts: make([]int, len(m.Parts))}
		for i, part := range m.Parts {
			message.Parts[i] = parts.index(project, part)
		}
		page.Prompt = append(page.Prompt, message)
	}
	if len(c.Attempts) > 1 {
		for _, attempt := range c.Attempts {
			page.Attempts = append(page.Attempts, attempt.String())
		}
	}
	return page
}
