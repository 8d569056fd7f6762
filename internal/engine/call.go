package engine

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/value"
)

const skipShort = Skip("it would call a model, and -short is set")

func modelCall(in prompt.Input, args *value.Map, client *project.Client) llm.Call {
	render := func(c prompt.Client) ([]prompt.Message, error) { return prompt.Render(in, args, c) }
	return llm.Call{Client: client, Env: in.Env, Render: render}
}

// invoke calls a function, or replays its call, and parses the reply. The call comes back with an error too, if one began.
func (r *sampleRun) invoke(ctx context.Context, in prompt.Input, args *value.Map, client *project.Client) (value.Value, *result.Call, error) {
	request := modelCall(in, args, client)
	request.Script = r.Script
	answer, replayed, err := r.answer(ctx, in.Function, request)
	if answer == nil {
		return nil, nil, err
	}
	call := r.describe(in.Function, answer, replayed)
	r.note(in, answer.Notes)
	if !replayed && r.Script == nil && (err == nil || call.Usage != nil) {
		r.options.Control.Spent.Add(tokens(call))
	}
	if err != nil {
		return nil, call, err
	}
	v, notes, err := reply.Parse(in.Schema, in.Function.Result, answer.Text)
	r.note(in, notes)
	return v, call, err
}

// answer gets a reply in the way that the mode says.
func (r *sampleRun) answer(ctx context.Context, fn *project.Function, request llm.Call) (answer *llm.Answer, replayed bool, err error) {
	var wanted identity
	if r.taping() {
		if wanted, err = r.identify(fn, request); err != nil {
			return nil, false, err
		}
		if recorded := r.tape.take(wanted); recorded != nil {
			answer = wanted.answer(recorded)
			return answer, true, r.caller.Accept(request, answer.Client, answer.FinishReason)
		}
		if r.Config.Mode == config.Replay {
			return nil, false, r.miss(wanted)
		}
	}
	if r.options.Short && r.Script == nil {
		return nil, false, skipShort
	}
	if answer, err = r.caller.Do(ctx, request); err == nil && r.taping() {
		r.record(wanted, answer)
	}
	return answer, false, err
}

func (r *sampleRun) note(in prompt.Input, notes []string) {
	for _, note := range notes {
		if in.Test == nil {
			note = "judge " + in.Function.Name + ": " + note
		}
		r.sample.Notes = append(r.sample.Notes, note)
	}
}

// bytesPerToken is the usual rule of thumb for English text.
const bytesPerToken = 4

// tokens returns what a call counts toward max-tokens. A provider that reports no usage must not make it free.
func tokens(call *result.Call) int64 {
	if call.Usage != nil {
		return call.Usage.Input + call.Usage.Output
	}
	size := len(call.Reply)
	for _, message := range call.Prompt {
		for _, part := range message.Parts {
			size += len(part.Text)
		}
	}
	return int64(size/bytesPerToken + 1)
}

func (s *Session) describe(fn *project.Function, a *llm.Answer, replayed bool) *result.Call {
	return &result.Call{
		Function: fn.Name, Client: a.Client, Provider: a.Provider, Model: a.Model,
		Prompt: s.describePrompt(a.Prompt), Reply: a.Text, FinishReason: a.FinishReason,
		Usage: a.Usage, Cost: s.cost(a), LatencyMS: a.Latency.Milliseconds(), WaitedMS: a.Waited.Milliseconds(),
		Replayed: replayed, Attempts: a.Attempts,
	}
}

func (s *Session) cost(a *llm.Answer) *float64 {
	if a.Usage == nil || len(s.Config.Prices) == 0 {
		return nil
	}
	for _, name := range []string{a.Client, a.Provider + "/" + a.Model, a.Model} {
		if price, ok := s.Config.Prices[name]; ok {
			return new((float64(a.Usage.Input)*price.Input + float64(a.Usage.Output)*price.Output) / 1e6)
		}
	}
	return nil
}

// maxInlineImage is the most base64 text that a result carries for an image that is in no file.
const maxInlineImage = 256 << 10

func (s *Session) describePrompt(messages []prompt.Message) []result.Message {
	described := make([]result.Message, len(messages))
	for i, message := range messages {
		parts := make([]result.Part, len(message.Parts))
		for j, part := range message.Parts {
			parts[j] = result.Part{Text: part.Text, Media: s.describeMedia(part.Media)}
		}
		described[i] = result.Message{Role: message.Role, Parts: parts}
	}
	return described
}

func (s *Session) describeMedia(m *value.Media) *result.Media {
	if m == nil {
		return nil
	}
	described := &result.Media{Kind: string(m.Kind)}
	switch {
	case m.File != "":
		described.File = path.Join(project.SourceFolder, m.File)
	case m.URL != "" && !strings.HasPrefix(m.URL, "data:"):
		described.URL = secret.MaskURL(m.URL)
	case m.Kind == value.Image && len(cmp.Or(m.Base64, m.URL)) <= maxInlineImage:
		if content, err := s.media.Load(m); err == nil {
			described.DataURL = "data:" + content.MediaType() + ";base64," + content.Base64()
		}
	}
	return described
}

// Preview returns the first request of a case, with its prompt, and sends nothing. It is masked.
func (s *Session) Preview(ctx context.Context, c *Case) (*llm.Preview, []result.Message, error) {
	if c.broken != nil {
		return nil, nil, c.broken
	}
	in, m := s.input(c), s.newMasker()
	args, err := m.arguments(in)
	if err != nil {
		return nil, nil, m.maskError(err)
	}
	preview, err := s.caller.Preview(ctx, modelCall(in, args, c.clientOrOwn()))
	if err != nil {
		return nil, nil, m.maskError(err)
	}
	call := result.Call{Prompt: s.describePrompt(preview.Prompt)}
	m.maskCall(&call)
	preview.Body = m.maskValue(preview.Body)
	return preview, call.Prompt, nil
}
