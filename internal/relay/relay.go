// Package relay lets the command run cases inside a user's test binary, where the user's hooks are.
//
// The command writes a [Plan] to the binary's standard input. One more line there stops the run, and the input's
// end aborts it, so the binary never outlives the command. Each [Event] comes back as JSON on standard output,
// after a random marker that neither a hook's own output nor a model's text can contain.
package relay

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
)

// MarkerVariable holds the marker. It is set only in a test binary that the command started.
const MarkerVariable = "BAMLTEST_RELAY"

// A Plan says what to run.
type Plan struct {
	Dir    string // baml_src
	Config *config.Config
	Cases  []Case
	Spent  int64 // tokens, by earlier projects of the workspace
}

// A Case is what the binary cannot work out of an [engine.Case] for itself.
type Case struct {
	ID    result.ID
	Order int
}

// An Event is a call of one method of [engine.Events], or the reason why nothing can run.
type Event struct {
	Started  bool         `json:",omitempty"`
	Waiting  int          `json:",omitempty"`
	Finished *result.Test `json:",omitempty"`
	Spent    int64        `json:",omitempty"` // with Finished: tokens so far
	Stopped  string       `json:",omitempty"` // with Finished: why no more tests start
	Error    string       `json:",omitempty"`
}

// A Host is the test binary's side of the relay.
type Host struct {
	Marker  string
	In      io.Reader
	Out     io.Writer // each Write must arrive whole
	control engine.Control
}

// Serve runs the plan on p. Prepare sees the session and its cases first, to add hooks.
func (h *Host) Serve(p *project.Project, prepare func(*engine.Session, []*engine.Case) error) {
	if err := h.serve(p, prepare); err != nil {
		h.send(Event{Error: err.Error()})
	}
}

func (h *Host) serve(p *project.Project, prepare func(*engine.Session, []*engine.Case) error) error {
	in := bufio.NewReader(h.In)
	line, _ := in.ReadBytes('\n')
	var plan Plan
	if err := json.Unmarshal(line, &plan); err != nil {
		return fmt.Errorf("the command and the module's bamltest may differ in version: %w", err)
	}
	if !files.Same(plan.Dir, p.Dir) {
		return fmt.Errorf("the generated package belongs to %s, not to %s", p.Dir, plan.Dir)
	}
	ctx, abort := context.WithCancelCause(context.Background())
	defer abort(nil)
	go func() {
		for lines := bufio.NewScanner(in); lines.Scan(); {
			h.control.Stop(lines.Text())
		}
		abort(engine.Aborted)
	}()

	h.control.Spent.Store(plan.Spent)
	session, err := engine.Open(p, plan.Config, engine.Options{Control: &h.control, Events: h})
	if err != nil {
		return err
	}
	defer session.Close()
	cases := plan.resolve(session)
	if err := prepare(session, cases); err != nil {
		return err
	}
	session.RunAll(ctx, cases)
	return nil
}

// resolve finds the planned cases. One that an edit has removed meanwhile gets no result, which the command reports.
func (plan *Plan) resolve(session *engine.Session) (cases []*engine.Case) {
	var test *project.Test
	var ofTest map[result.ID]*engine.Case
	for _, planned := range plan.Cases {
		if next := session.Project.Test(planned.ID.Function, planned.ID.Test); next != nil && next != test {
			test, ofTest = next, map[result.ID]*engine.Case{}
			for _, c := range session.Cases(test) {
				ofTest[c.ID] = c
			}
		}
		if c := ofTest[planned.ID]; c != nil {
			c.Order = planned.Order
			cases = append(cases, c)
		}
	}
	return cases
}

// Started implements [engine.Events].
func (h *Host) Started() { h.send(Event{Started: true}) }

// Waiting implements [engine.Events].
func (h *Host) Waiting(delta int) { h.send(Event{Waiting: delta}) }

// Finished implements [engine.Events].
func (h *Host) Finished(t *result.Test) {
	h.send(Event{Finished: t, Spent: h.control.Spent.Load(), Stopped: h.control.Stopped()})
}

// send drops what it cannot write: the command takes a missing result for an error.
func (h *Host) send(e Event) {
	line := bytes.NewBufferString(h.Marker)
	encoder := json.NewEncoder(line)
	encoder.SetEscapeHTML(false) // a value is shown as it arrives
	if encoder.Encode(e) == nil {
		_, _ = line.WriteTo(h.Out)
	}
}
