package bamltest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
)

// After adds Go assertions to the generated tests that pattern selects, as the command's -i would.
// Call it from an init function in the generated package. It applies under bamltest test too.
//
// The hook runs once for each client, row and repeat, also when there is no value, and perhaps on several
// goroutines at once. If it fails t, the test is failed; if it panics, the test is an error.
// It cannot make a test pass: one without an @@assert still needs review.
func After(pattern string, hook func(t testing.TB, r *Result)) {
	generated.hooks.afters = append(generated.hooks.afters, patterned[afterFunc]{pattern, hook})
}

// Route sends the generated tests that pattern selects through the application's own code, such as its
// baml_client, in place of this package's engine. Call it from an init function in the generated package.
// It applies under bamltest test too. Of several routes for one test, the last wins.
//
// The test's arguments are decoded into A as JSON, a [Media] for each media argument, and the test's assertions see
// the JSON form of V. Env is the environment with the variables of the .env file.
//
// Replay mode gives the recorded value and does not run call. A test on a chosen client is not routed.
func Route[A, V any](pattern string, call func(ctx context.Context, args A, env map[string]string) (V, error)) {
	route := func(ctx context.Context, encoded json.RawMessage, env map[string]string) (json.RawMessage, error) {
		var args A
		if err := json.Unmarshal(encoded, &args); err != nil {
			return nil, fmt.Errorf("the arguments do not fit the route: %w", err)
		}
		v, err := call(ctx, args, env)
		if err != nil {
			return nil, fmt.Errorf("the application: %w", err)
		}
		return json.Marshal(v)
	}
	generated.hooks.routes = append(generated.hooks.routes, patterned[routeFunc]{pattern, route})
}

type (
	afterFunc func(testing.TB, *Result)
	routeFunc func(ctx context.Context, args json.RawMessage, env map[string]string) (json.RawMessage, error)
)

type patterned[F afterFunc | routeFunc] struct {
	pattern string
	hook    F
}

type hooks struct {
	afters []patterned[afterFunc]
	routes []patterned[routeFunc]
}

// boundHooks are the hooks of each test of a session.
type boundHooks struct {
	session *engine.Session
	afters  map[*project.Test][]afterFunc
	routes  map[*project.Test][]routeFunc
}

// bind fails on a pattern that selects nothing: after a rename, its assertions would vanish in silence.
func (h hooks) bind(s *engine.Session) (bound boundHooks, err error) {
	bound.session = s
	if bound.afters, err = byTest(s.Project, "After", h.afters); err == nil {
		bound.routes, err = byTest(s.Project, "Route", h.routes)
	}
	return bound, err
}

func byTest[F afterFunc | routeFunc](p *project.Project, kind string, all []patterned[F]) (map[*project.Test][]F, error) {
	found := map[*project.Test][]F{}
	for _, h := range all {
		tests, unmatched, err := p.Select(project.Filter{Include: []string{h.pattern}})
		if err != nil {
			return nil, err
		}
		if len(tests) == 0 {
			return nil, fmt.Errorf("bamltest.%s: %s", kind, strings.Join(unmatched, "; "))
		}
		for _, test := range tests {
			found[test] = append(found[test], h.hook)
		}
	}
	return found, nil
}

// of returns the hooks of a case that runs inside t.
func (b boundHooks) of(t testing.TB, c *engine.Case) (hooks engine.Hooks) {
	if routes := b.routes[c.Test]; routes != nil {
		hooks.Route = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
			var returned json.RawMessage
			var failure error
			if err := isolate(ctx, func() { returned, failure = routes[len(routes)-1](ctx, args, b.environment()) }); err != nil {
				return nil, err
			}
			return returned, failure
		}
	}
	if afters := b.afters[c.Test]; afters != nil {
		hooks.After = func(ctx context.Context, args json.RawMessage, sample result.Sample) (failures []string, err error) {
			for _, after := range afters {
				recorder := &hookT{TB: t, name: c.ID.String()}
				if err := isolate(ctx, func() {
					defer recorder.cleanUp()
					after(recorder, newResult(b.session, c.ID, args, sample))
				}); err != nil {
					return nil, err
				}
				if recorder.failed {
					failures = append(failures, recorder.message())
				} else if recorder.lines != nil {
					say(t, b.session.Mask(recorder.message()))
				}
			}
			return failures, nil
		}
	}
	return hooks
}

func (b boundHooks) environment() map[string]string {
	env := map[string]string{}
	env["BAML_ENV"], _ = b.session.Config.Env("BAML_ENV")
	maps.Copy(env, b.session.Config.DotenvVars)
	for _, entry := range os.Environ() {
		name, v, _ := strings.Cut(entry, "=")
		env[name] = v
	}
	return env
}

// isolate runs a user's code on a goroutine of its own, where it may panic, call FailNow or outlast ctx.
func isolate(ctx context.Context, hook func()) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("a hook panicked: %v\n%s", cause, debug.Stack())
			}
			close(done)
		}()
		hook()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
