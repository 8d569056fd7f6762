// Package result is the one model of what tests did. Every report is a view of it, and its JSON form is
// what --output-format json prints. Secrets in it have been masked; control characters have not.
package result

import "encoding/json"

// A Status is the verdict on a test.
type Status string

// The statuses.
const (
	Passed      Status = "passed"
	NeedsReview Status = "needs_review" // a value, but no @@assert or a false @@check
	Failed      Status = "failed"       // a false @@assert, or a constraint that cannot be evaluated
	Error       Status = "error"        // no value
	Skipped     Status = "skipped"      // not started
)

// An ID names a case: one test on one client and one row of its dataset.
type ID struct {
	Function string `json:"function"`
	Test     string `json:"test"`
	Client   string `json:"client"` // the one that --client chose, else the function's own
	Row      string `json:"row"`    // "" without a dataset

	ClientChosen bool `json:"client_chosen,omitempty"` // by --client
}

// String returns Function::Test, then /client if it was chosen, then /row if there is one.
func (id ID) String() string {
	name := id.Function + "::" + id.Test
	if id.ClientChosen {
		name += "/" + id.Client
	}
	if id.Row != "" {
		name += "/" + id.Row
	}
	return name
}

// Stored returns id as files keep it, without a client that was not chosen:
// giving a function another client makes no new case.
func (id ID) Stored() ID {
	if !id.ClientChosen {
		id.Client = ""
	}
	return id
}

// A Test is the outcome of one case.
type Test struct {
	ID
	Project string          `json:"project,omitempty"` // in a workspace, the folder that holds its baml_src
	File    string          `json:"file"`              // from the folder that holds baml_src
	Line    int             `json:"line"`
	Order   int             `json:"order"` // its index among the cases of all shards
	Args    json.RawMessage `json:"args,omitempty"`
	Rerun   string          `json:"rerun,omitempty"` // the command that runs it again, unless it passed

	// Sample is the only sample or, with --repeat, the one that best explains the verdict, under that verdict's status.
	Sample
	Samples Samples  `json:"samples"`
	Repeats []Sample `json:"repeats,omitempty"` // every sample, if there are several

	Covered []Place `json:"covered,omitempty"` // with --coverage
}

// Name returns the ID, after the project if the run had several.
func (t *Test) Name() string {
	if t.Project == "" {
		return t.String()
	}
	return t.Project + ": " + t.String()
}

// Runs returns every sample of the case, each once.
func (t *Test) Runs() []Sample {
	if len(t.Repeats) > 0 {
		return t.Repeats
	}
	return []Sample{t.Sample}
}

// Samples counts the runs of a case that gave a value. Those that gave none are errors, not wrong answers.
type Samples struct {
	Passed int `json:"passed"`
	Total  int `json:"total"`
}

// Rate returns the share of samples that passed, or 0 if there are none.
func (s Samples) Rate() float64 { return float64(s.Passed) / float64(max(1, s.Total)) }

// Flaky reports whether some samples passed and some did not.
func (s Samples) Flaky() bool { return 0 < s.Passed && s.Passed < s.Total }

// A Sample is one run of a case.
type Sample struct {
	Status  Status `json:"status"`
	Message string `json:"message"`      // why it did not pass; for an assertion, its place, expression and operands
	At      *Place `json:"at,omitempty"` // the place that Message is about

	// Cause is set when many tests share one fault, such as a missing key, so that it is reported once.
	Cause string `json:"cause,omitempty"`

	Value      json.RawMessage `json:"value,omitempty"`
	Approved   json.RawMessage `json:"approved,omitempty"` // the approved value, if Value differs from it
	Checks     map[string]bool `json:"checks"`
	Assertions []Assertion     `json:"assertions,omitempty"` // those that were evaluated, in order
	Notes      []string        `json:"notes"`

	Call       *Call   `json:"call,omitempty"` // nil if it never got that far
	Judges     []*Call `json:"judges,omitempty"`
	DurationMS float64 `json:"duration_ms"`
}

// An Assertion is the outcome of one @@assert or @@check.
type Assertion struct {
	Assert     bool      `json:"assert"` // else it is a check
	Name       string    `json:"name,omitempty"`
	Expression string    `json:"expression"`
	At         Place     `json:"at"`
	Passed     bool      `json:"passed"`
	Error      string    `json:"error,omitempty"` // why it could not be evaluated
	Operands   []Operand `json:"operands,omitempty"`
	Label      *Label    `json:"label,omitempty"`
}

// An Operand is a part of an expression and the value that it had.
type Operand struct {
	Expression string `json:"expression"`
	Value      string `json:"value"` // as JSON, or "undefined"; clipped if long
}

// A Label is a cell of a confusion matrix: an assertion compared an enum or a bool with a column of the dataset.
type Label struct {
	Column   string `json:"column"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// DropText frees the arguments, values, prompts and replies, which are most of a result's memory. The totals need none of them.
func (t *Test) DropText() {
	t.Args, t.Value = nil, nil
	for _, sample := range t.Runs() {
		for _, call := range append([]*Call{sample.Call}, sample.Judges...) {
			if call != nil {
				call.Prompt, call.Reply = nil, ""
			}
		}
	}
}
