package result

import "cmp"

// Version is the version of a Run's JSON form.
const Version = 1

// The exit codes. Of those that apply, the first in the order 5, 3, 1, 2, 4 is used.
const (
	ExitOK          = 0
	ExitFailed      = 1
	ExitNeedsReview = 2
	ExitCancelled   = 3
	ExitNoTests     = 4
	ExitCannotRun   = 5
)

// A Run is the outcome of one command.
type Run struct {
	Version    int     `json:"version"`
	ExitCode   int     `json:"exit_code"`
	Error      string  `json:"error,omitempty"` // why the run, or a project of it, could not run
	Cancelled  bool    `json:"cancelled,omitempty"`
	DurationMS float64 `json:"duration_ms"`

	RequireHumanEval bool   `json:"require_human_eval"`
	PassIfNoTests    bool   `json:"pass_if_no_tests,omitempty"`
	Shard            *Shard `json:"shard,omitempty"`

	Tests []*Test `json:"tests"`
}

// A Shard says which part of a suite a run was.
type Shard struct {
	Index int    `json:"index"` // from 1
	Count int    `json:"count"`
	Plan  string `json:"plan"`  // a digest of the cases of all shards, their repeats and their split; shards that belong together agree on it
	Cases int    `json:"cases"` // in all shards
}

// Exit returns the exit code that the run has earned.
func (r *Run) Exit() int {
	seen := map[Status]bool{}
	for _, t := range r.Tests {
		seen[t.Status] = true
	}
	switch {
	case r.Error != "":
		return ExitCannotRun
	case r.Cancelled:
		return ExitCancelled
	case seen[Failed] || seen[Error]:
		return ExitFailed
	case seen[NeedsReview] && r.RequireHumanEval:
		return ExitNeedsReview
	// A small suite may leave one of many shards empty.
	case len(r.Tests) == 0 && !r.PassIfNoTests && (r.Shard == nil || r.Shard.Cases == 0):
		return ExitNoTests
	}
	return ExitOK
}

// Compare orders results as a run lists them, whichever finished first.
func Compare(a, b *Test) int {
	return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Order, b.Order))
}
