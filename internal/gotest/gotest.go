// Package gotest builds a generated package that holds the user's hooks, and runs cases in its test binary.
package gotest

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/relay"
	"github.com/bamltest/bamltest/internal/result"
)

// grace is how long an aborted child may take to report before it is killed.
const grace = 2 * time.Second

// A Binary is the test binary of a generated package.
type Binary struct {
	Dir      string // the package's folder
	Path     string // where the binary is kept, so that the go command can tell when it is up to date
	HostTest string // any generated test: the binary runs the whole plan inside it
}

// Build brings the binary up to date.
func (b Binary) Build(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-o", b.Path, ".")
	// On an interrupt, unlike a kill, the go command ends its compilers.
	cmd.Dir, cmd.WaitDelay, cmd.Cancel = b.Dir, grace, func() error { return cmd.Process.Signal(os.Interrupt) }
	output, err := cmd.CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s holds Go hooks, and Go is not installed to build them", b.Dir)
	case err != nil:
		return fmt.Errorf("building the Go package in %s: %w\n%s", b.Dir, err, output)
	}
	return nil
}

// A Job is the cases to run in a binary, and where their progress goes.
type Job struct {
	Session *engine.Session
	Cases   []*engine.Case
	Control *engine.Control
	Events  engine.Events
	Stop    <-chan struct{}   // closed once Control has been stopped from outside
	Print   func(line string) // takes the binary's own output, masked
}

// Run runs the job. Unless it returns an error before any has run, each case gets exactly one result.
// Cancelling ctx aborts the cases in flight.
func (b Binary) Run(ctx context.Context, job Job) error {
	marker := rand.Text()
	cmd := exec.CommandContext(ctx, b.Path, "-test.run=^"+b.HostTest+"$")
	cmd.Dir, cmd.WaitDelay = b.Dir, grace
	cmd.Env = append(cmd.Environ(), relay.MarkerVariable+"="+marker)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = stdin.Close
	events, stdout := io.Pipe()
	own, stderr := io.Pipe()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if err := cmd.Start(); err != nil {
		return err
	}

	ended := make(chan struct{})
	var exit error
	go func() {
		exit = cmd.Wait()
		_, _ = stdout.Close(), stderr.Close()
		close(ended)
	}()
	go job.instruct(stdin, ended)
	printed := make(chan struct{})
	go func() {
		defer close(printed)
		eachLine(own, job.print)
	}()
	unreported, refusal := job.follow(events, marker)
	<-ended
	<-printed

	switch {
	case refusal != nil:
		return refusal
	case len(unreported) == 0 && exit != nil && ctx.Err() == nil:
		return fmt.Errorf("the test binary of %s failed after its tests: %w", b.Dir, exit)
	}
	job.reportMissing(ctx, unreported, exit)
	return nil
}

// instruct sends the plan and then, if it comes to that, the order to stop. A failed write shows as missing results.
func (job Job) instruct(stdin io.Writer, ended <-chan struct{}) {
	plan := relay.Plan{Dir: job.Session.Project.Dir, Config: job.Session.Config, Spent: job.Control.Spent.Load()}
	for _, c := range job.Cases {
		plan.Cases = append(plan.Cases, relay.Case{ID: c.ID, Order: c.Order})
	}
	_ = json.NewEncoder(stdin).Encode(plan)
	select {
	case <-job.Stop:
		_, _ = fmt.Fprintln(stdin, job.Control.Stopped())
	case <-ended:
	}
}

// follow passes the binary's events on, and returns the cases that got no result.
func (job Job) follow(events io.Reader, marker string) (unreported map[result.ID]bool, refusal error) {
	unreported = make(map[result.ID]bool, len(job.Cases))
	for _, c := range job.Cases {
		unreported[c.ID] = true
	}
	eachLine(events, func(line []byte) {
		own, encoded, _ := bytes.Cut(line, []byte(marker))
		job.print(own)
		var e relay.Event
		switch err := json.Unmarshal(encoded, &e); {
		case err != nil:
		case e.Error != "":
			refusal = errors.New(e.Error)
		case e.Started:
			job.Events.Started()
		case e.Waiting != 0:
			job.Events.Waiting(e.Waiting)
		case e.Finished != nil && unreported[e.Finished.ID]:
			delete(unreported, e.Finished.ID)
			job.Control.Spent.Store(max(e.Spent, job.Control.Spent.Load()))
			if e.Stopped != "" {
				job.Control.Stop(e.Stopped)
			}
			job.Events.Finished(e.Finished)
		}
	})
	return unreported, refusal
}

// print passes on a line of the binary's own, but not Go's verdict on the host test, which says nothing of the cases.
func (job Job) print(line []byte) {
	if text := string(bytes.TrimRight(line, "\r\n")); text != "" && text != "PASS" {
		job.Print(job.Session.Mask(text))
	}
}

func (job Job) reportMissing(ctx context.Context, unreported map[result.ID]bool, exit error) {
	message := "the test binary ended with no result for this test"
	if exit != nil {
		message += ": " + exit.Error()
	}
	for _, c := range job.Cases {
		if !unreported[c.ID] {
			continue
		}
		t := c.NewResult()
		t.Sample = result.Sample{Status: result.Error, Message: message, Cause: message}
		if ctx.Err() != nil {
			t.Sample = result.Sample{Status: result.Skipped, Message: engine.Aborted.Error()}
		}
		job.Events.Finished(t)
	}
}

func eachLine(r io.Reader, do func(line []byte)) {
	for lines := bufio.NewReaderSize(r, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if do(line); err != nil {
			return
		}
	}
}
