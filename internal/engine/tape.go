package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/recording"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A tape is the recording of one sample: the calls not yet replayed, and what it is to hold.
type tape struct {
	before, after []recording.Call
	found         []recording.Call // all that the file held, in a mode that may rewrite it
	changed       bool
}

// An identity is all that a call would send, by each model client that could answer it.
type identity struct {
	function string
	members  []llm.Identity
	digest   string
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (s *Session) identify(fn *project.Function, request llm.Call) (identity, error) {
	members, err := s.caller.Identify(request)
	if err != nil {
		return identity{}, err
	}
	if !slices.ContainsFunc(members, func(m llm.Identity) bool { return m.Err == nil }) {
		return identity{}, members[0].Err
	}
	// Clients' names are left out: renaming one changes nothing that is sent.
	sent := make([]byte, 0, 2048)
	for _, m := range members {
		if m.Err == nil {
			sent = value.AppendJSON(sent, value.List{value.String(m.Provider), value.String(m.Model), m.Request})
		}
	}
	return identity{fn.Name, members, digest(sent)}, nil
}

// member returns the member that gave a recorded call: by name, else by model, else the first that can be built.
func (id identity) member(client, model string) llm.Identity {
	for _, fits := range []func(llm.Identity) bool{
		func(m llm.Identity) bool { return m.Client == client },
		func(m llm.Identity) bool { return m.Model == model },
	} {
		if i := slices.IndexFunc(id.members, func(m llm.Identity) bool { return m.Err == nil && fits(m) }); i >= 0 {
			return id.members[i]
		}
	}
	return id.members[slices.IndexFunc(id.members, func(m llm.Identity) bool { return m.Err == nil })]
}

// answer returns a recorded call as the answer to this identity's request.
func (id identity) answer(recorded *recording.Call) *llm.Answer {
	m := id.member(recorded.Client, recorded.Model)
	return &llm.Answer{
		Client: m.Client, Provider: m.Provider, Model: m.Model, Prompt: m.Prompt,
		Text: recorded.Reply, FinishReason: recorded.FinishReason, Usage: recorded.Usage, Notes: recorded.Notes,
		Latency:  time.Duration(recorded.LatencyMS) * time.Millisecond,
		Attempts: []result.Attempt{{Client: m.Client, LatencyMS: recorded.LatencyMS}},
	}
}

// take moves the first recorded call that matches to the tape's new content, and returns it; or nil.
func (t *tape) take(wanted identity) *recording.Call {
	for i, recorded := range t.before {
		if recorded.Digest != wanted.digest {
			continue
		}
		// An endpoint is unknown when its variable is unset, as it may well be where tests are only replayed.
		endpoint := wanted.member(recorded.Client, recorded.Model).Endpoint
		if endpoint == "" || recorded.Endpoint == "" || endpoint == recorded.Endpoint {
			t.before, t.after = slices.Delete(t.before, i, i+1), append(t.after, recorded)
			return &recorded
		}
	}
	return nil
}

// taping reports whether recordings are in use. Scripted replies never touch them.
func (r *sampleRun) taping() bool { return r.Config.Mode != config.Live && r.Script == nil }

func (r *sampleRun) key() recording.Key { return recording.Key{ID: r.ID, Repeat: r.repeat} }

// loadTape reads the recording. It does so in record mode too, so that a damaged one is found before a call is paid for.
func (r *sampleRun) loadTape() error {
	if !r.taping() {
		return nil
	}
	recorded, err := r.recordings.Load(r.key())
	if recorded == nil {
		return err
	}
	if r.Config.Mode != config.Replay {
		r.tape.found = slices.Clone(recorded.Calls)
	}
	if r.Config.Mode != config.Record {
		r.tape.before = recorded.Calls
	}
	return err
}

// saveTape writes the recording if a call was added. If the sample endedEarly, some judges may not have been asked.
func (r *sampleRun) saveTape(endedEarly bool) error {
	if !r.tape.changed {
		return nil
	}
	calls := r.tape.after
	if endedEarly {
		calls = append(calls, r.tape.unreached()...)
	}
	return r.recordings.Save(&recording.Recording{Key: r.key(), Calls: calls})
}

// unreached returns the judges' calls that were recorded for this same reply and that this run did not make.
func (t *tape) unreached() []recording.Call {
	if len(t.found) == 0 || t.found[0].Digest != t.after[0].Digest || t.found[0].Reply != t.after[0].Reply {
		return nil
	}
	return slices.DeleteFunc(t.found, func(old recording.Call) bool {
		return slices.ContainsFunc(t.after, func(made recording.Call) bool { return made.Digest == old.Digest })
	})
}

// request returns what a recording says of the request that the given client would send.
func (r *sampleRun) request(wanted identity, client, model string) recording.Call {
	m := wanted.member(client, model)
	return recording.Call{
		Function: wanted.function, Client: m.Client, Provider: m.Provider, Model: m.Model,
		Endpoint: m.Endpoint, Digest: wanted.digest, Request: r.maskValue(m.Request),
	}
}

func (r *sampleRun) record(wanted identity, answer *llm.Answer) {
	call := r.request(wanted, answer.Client, answer.Model)
	call.Reply, call.FinishReason = r.secrets.Mask(answer.Text), answer.FinishReason
	call.Usage, call.LatencyMS, call.Notes = answer.Usage, answer.Latency.Milliseconds(), answer.Notes
	r.tape.after, r.tape.changed = append(r.tape.after, call), true
}

// miss explains why nothing can be replayed.
func (r *sampleRun) miss(wanted identity) error {
	const remedy = "run it in mode auto or record (--mode, or BAMLTEST_MODE) to call the model and record the reply"
	file := r.recordings.Path(r.key())
	i := slices.IndexFunc(r.tape.before, func(recorded recording.Call) bool { return recorded.Function == wanted.function })
	if i < 0 {
		return fmt.Errorf("no recording of this call of %s in %s\n%s", wanted.function, file, remedy)
	}
	recorded := r.tape.before[i]
	difference := recording.Difference(recorded, r.request(wanted, recorded.Client, recorded.Model))
	return fmt.Errorf("the request differs from the one recorded in %s:\n%s\n%s", file, difference, remedy)
}
