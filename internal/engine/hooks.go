package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// Hooks are the user's Go code in a case. Either may be nil.
type Hooks struct {
	// Route calls the function through the application, and returns its value.
	Route func(ctx context.Context, args json.RawMessage) (json.RawMessage, error)
	// After sees each sample that ran, unmasked. Its failures fail the sample; an error means that it broke.
	After func(ctx context.Context, args json.RawMessage, sample result.Sample) (failures []string, err error)
}

// application stands where a client's name would, for a call that a hook routed.
const application = "application"

// after gives the hook a timeout of its own, so that it sees a sample that timed out too.
func (r *sampleRun) after(ctx context.Context) {
	ctx, cancel := r.withTimeout(ctx)
	defer cancel()
	sample := &r.sample
	failures, err := r.Hooks.After(ctx, r.argsForGo(), *sample)
	switch {
	case sample.Status == result.Error:
	case err != nil && ctx.Err() != nil:
		r.fail(fmt.Errorf("an After hook did not finish: %w", err))
	case err != nil:
		r.fail(err)
	case len(failures) > 0 && sample.Status == result.Failed:
		sample.Message += "\n" + strings.Join(failures, "\n")
	case len(failures) > 0:
		sample.Status, sample.Message, sample.At = result.Failed, strings.Join(failures, "\n"), nil
	}
}

// route is invoke for a function that the application calls. Nothing tells whether the application's code has changed,
// so only replay mode takes its answer from the recording.
func (r *sampleRun) route(ctx context.Context, in prompt.Input, args *value.Map, client *project.Client) (value.Value, *result.Call, error) {
	var wanted identity
	if r.taping() {
		viaEngine, err := r.identify(in.Function, modelCall(in, args, client))
		if err != nil {
			return nil, nil, err
		}
		first := viaEngine.member("", "")
		member := llm.Identity{Client: application, Request: value.NewMap(2).Set("args", args).Set("request", first.Request)}
		wanted = identity{in.Function.Name, []llm.Identity{member}, digest(value.AppendJSON([]byte(viaEngine.digest), args))}
	}
	answer, err := r.applicationAnswer(ctx, wanted)
	if err != nil {
		return nil, nil, err
	}
	call := r.describe(in.Function, answer, r.Config.Mode == config.Replay)
	returned, err := value.ParseJSON(answer.Text)
	if err != nil {
		return nil, call, fmt.Errorf("the application's value: %w", err)
	}
	// The parser types the value and runs its @check and @assert. Application code uses names, not aliases.
	returned = value.Rewrite(returned, withoutChecks)
	text := string(value.JSON(returned))
	if plain, isString := returned.(value.String); isString {
		text = string(plain)
	}
	v, notes, err := reply.Parse(in.Schema.WithoutAliases(), in.Function.Result, text)
	r.note(in, notes)
	return v, call, err
}

func (r *sampleRun) applicationAnswer(ctx context.Context, wanted identity) (*llm.Answer, error) {
	if r.Config.Mode == config.Replay {
		recorded := r.tape.take(wanted)
		if recorded == nil {
			return nil, r.miss(wanted)
		}
		r.sample.Notes = append(r.sample.Notes, "the application's recorded value was replayed; its code did not run")
		return wanted.answer(recorded), nil
	}
	if r.options.Short {
		return nil, skipShort
	}
	started := time.Now()
	returned, err := r.Hooks.Route(ctx, r.argsForGo())
	if err != nil {
		return nil, err
	}
	answer := &llm.Answer{Client: application, Text: string(returned), Latency: time.Since(started)}
	answer.Attempts = []result.Attempt{{Client: application, LatencyMS: answer.Latency.Milliseconds()}}
	if r.taping() {
		r.record(wanted, answer)
	}
	return answer, nil
}

// withoutChecks unwraps {"value", "checks"}, which is how a generated client returns a value with a @check.
func withoutChecks(v value.Value) value.Value {
	m, _ := v.(*value.Map)
	inner, hasValue := m.Get("value")
	checks, _ := m.Get("checks")
	if _, isMap := checks.(*value.Map); hasValue && isMap && m.Len() == 2 {
		return inner
	}
	return v
}

// argsForGo returns the arguments with their media in full, and files by their absolute paths.
func (r *sampleRun) argsForGo() json.RawMessage {
	return value.JSON(value.Rewrite(r.args, func(v value.Value) value.Value {
		m, isMedia := v.(*value.Media)
		if !isMedia {
			return v
		}
		spelt := value.NewMap(2)
		switch {
		case m.File != "":
			spelt.Set("file", value.String(filepath.Join(r.Project.Dir, filepath.FromSlash(m.File))))
		case m.URL != "":
			spelt.Set("url", value.String(m.URL))
		default:
			spelt.Set("base64", value.String(m.Base64))
		}
		if m.MediaType != "" {
			spelt.Set("media_type", value.String(m.MediaType))
		}
		return spelt
	}))
}
