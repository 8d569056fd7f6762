package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/constraint"
	"github.com/bamltest/bamltest/internal/cover"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jsondiff"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A Skip is a reason for a test not to run. As the cause of a cancelled context, it makes the tests in flight skipped.
type Skip string

func (s Skip) Error() string { return string(s) }

// Aborted is the cause of a context that a second Ctrl+C or a SIGTERM cancelled.
const Aborted = Skip("the run was aborted")

// Run runs a case, as many times as the settings repeat it. Its result is masked, and goes to the session's Events too.
func (s *Session) Run(ctx context.Context, c *Case) *result.Test {
	s.options.Events.Started()
	runs := make([]sampleRun, s.Config.Repeat)
	s.Each(len(runs), func(i int) {
		runs[i] = sampleRun{Session: s, Case: c, masker: s.newMasker(), repeat: i}
		runs[i].run(ctx)
	})
	t := c.NewResult()
	samples := make([]result.Sample, len(runs))
	for i := range runs {
		samples[i] = runs[i].sample
		runs[i].mask(&samples[i])
		if runs[i].tracker != nil {
			t.Covered = append(t.Covered, runs[i].tracker.Places()...)
		}
	}
	if runs[0].args != nil {
		t.Args = runs[0].maskJSON(value.JSON(runs[0].args))
	}
	decide(t, samples, s.Config.MinPassRate)
	if s.Config.Bail && (t.Status == result.Failed || t.Status == result.Error) {
		s.options.Control.Stop("an earlier test failed, and bail is set")
	}
	s.options.Events.Finished(t)
	return t
}

// A sampleRun is the state of one run of a case.
type sampleRun struct {
	*Session
	*Case
	masker
	repeat  int
	args    *value.Map
	tape    tape
	tracker *cover.Tracker // nil without coverage
	sample  result.Sample
}

func (r *sampleRun) run(ctx context.Context) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	started := time.Now()
	err := r.mayStart(ctx)
	if err == nil {
		ctx, cancel := r.withTimeout(ctx)
		defer cancel()
		err = r.evaluate(ctx)
		if err != nil && ctx.Err() != nil {
			err = cutShort(err, context.Cause(ctx))
		}
		// A reply that was paid for is kept even if it does not parse.
		err = cmp.Or(r.saveTape(err != nil || r.sample.Status == result.Failed), err)
	}
	if err != nil {
		r.fail(err)
	}
	r.sample.DurationMS = float64(time.Since(started).Microseconds()) / 1000
	if r.Hooks.After != nil && r.sample.Status != result.Skipped {
		r.after(ctx)
	}
}

func (s *Session) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := time.Duration(s.Config.Timeout)
	if limit <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %v; raise --timeout to wait longer", limit))
}

// cutShort returns the error of a sample whose context has ended: err if it tells the cause and where that struck.
func cutShort(err, cause error) error {
	if _, skipped := errors.AsType[Skip](cause); skipped || !errors.Is(err, cause) {
		return cause
	}
	return err
}

// A sharedFault keeps many tests from running, and is reported once.
type sharedFault struct{ error }

func (f sharedFault) Unwrap() error { return f.error }

func (r *sampleRun) mayStart(ctx context.Context) error {
	control := r.options.Control
	switch budget := int64(r.Config.MaxTokens); {
	case control.Stopped() != "":
		return Skip("not started: " + control.Stopped())
	case ctx.Err() != nil:
		return sharedFault{fmt.Errorf("not started: %w", context.Cause(ctx))}
	case budget > 0 && control.Spent.Load() >= budget:
		return sharedFault{fmt.Errorf("not started: the run has spent the %d tokens that max-tokens allows", budget)}
	}
	return r.broken
}

func (r *sampleRun) fail(err error) {
	sample := &r.sample
	sample.Status, sample.Message = result.Error, err.Error()
	if _, skipped := errors.AsType[Skip](err); skipped {
		sample.Status = result.Skipped
	} else if setup, ok := errors.AsType[*llm.SetupError](err); ok {
		sample.Cause = setup.Message
	} else if shared, ok := errors.AsType[sharedFault](err); ok {
		sample.Cause = shared.Error()
	} else if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Span.File != nil {
		sample.At = new(result.PlaceOf(d.Span))
	}
	if r.row != nil && sample.At == nil {
		sample.At = &r.row.At
	}
}

// input returns what the case's own function is rendered from.
func (s *Session) input(c *Case) prompt.Input {
	in := prompt.Input{
		Project: s.Project, Function: c.Test.Function, Schema: c.Test.Schema, Test: c.Test,
		Overrides: c.overrides, Dir: c.dir, Env: c.Env, Cache: &s.prompts,
	}
	if in.Env == nil {
		in.Env = s.Config.Env
	}
	return in
}

// evaluate fills in the sample. An error means that there is no verdict.
func (r *sampleRun) evaluate(ctx context.Context) error {
	in := r.input(r.Case)
	scope := constraint.Scope{Project: r.Project, Test: r.Test, Mask: r.secrets.Mask}
	// A JSON report may become a page, through merge.
	scope.Explain = r.Config.Verbose || r.Config.HTML != "" || r.Config.OutputFormat == config.JSON
	if r.Config.Covering() {
		r.tracker = &cover.Tracker{}
		in.OnBranch, scope.OnField = r.tracker.Branch, r.tracker.Field
	}
	var err error
	if r.args, err = r.arguments(in); err != nil {
		return err
	}
	if err = r.loadTape(); err != nil {
		return err
	}
	call := r.invoke
	if r.Hooks.Route != nil && r.ID.ClientChosen {
		r.sample.Notes = append(r.sample.Notes, "not routed through the application, which would not use the chosen client")
	} else if r.Hooks.Route != nil {
		call = r.route
	}
	if scope.Result, r.sample.Call, err = call(ctx, in, r.args, r.clientOrOwn()); err != nil {
		return err
	}
	r.sample.Value = value.JSON(scope.Result)
	if r.tracker != nil {
		r.tracker.Value(in.Schema, in.Function.Result, scope.Result)
	}
	scope.Args, scope.LatencyMS = r.args, r.sample.Call.LatencyMS
	if r.row != nil {
		scope.Row = r.row.Columns
	}
	scope.Judge = func(judge *project.Function, args *value.Map) (value.Value, error) {
		in := in
		in.Function, in.Test, in.Overrides = judge, nil, args
		return r.judge(ctx, in)
	}
	if r.sample.Assertions, err = constraint.Evaluate(scope); err != nil {
		return err
	}
	if readAssertions(&r.sample); r.sample.Status == result.NeedsReview {
		return r.review()
	}
	return nil
}

func (r *sampleRun) judge(ctx context.Context, in prompt.Input) (value.Value, error) {
	args, err := prompt.Arguments(in)
	var verdict value.Value
	if err == nil {
		var call *result.Call
		if verdict, call, err = r.invoke(ctx, in, args, in.Function.Client); call != nil {
			r.sample.Judges = append(r.sample.Judges, call)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("judge %s: %w", in.Function.Name, err)
	}
	return verdict, nil
}

// review passes a sample in need of review if its value is the approved one.
func (r *sampleRun) review() error {
	sample := &r.sample
	if r.ID.Test == goCall {
		// The caller's Go code holds the assertions, and there is no block to approve.
		if len(sample.Assertions) == 0 {
			sample.Status, sample.Message = result.Passed, ""
		}
		return nil
	}
	approved, err := r.approvals.Load(r.ID)
	switch {
	case approved == nil:
		return err
	case jsondiff.Equal(approved, r.maskJSON(sample.Value)):
		sample.Status, sample.Message, sample.At = result.Passed, "", nil
	default:
		sample.Approved = approved
		sample.Message = "the value differs from the approved one, and " + sample.Message
	}
	return nil
}
