// Package interrupt turns Ctrl+C and SIGTERM into the two steps by which a run ends early.
package interrupt

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how soon after a Ctrl+C another one is taken for the same key press:
// under go tool it comes from the terminal and again from the parent.
const echoWindow = 100 * time.Millisecond

// Handle calls stop on the first Ctrl+C, and abort on the second. SIGTERM calls both, since a kill follows it.
// After abort, and after release, signals have their usual effect again.
func Handle(stop, abort func()) (release func()) {
	signals, released := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		var first time.Time
		aborted := false
		for {
			select {
			case <-released:
				return
			case got := <-signals:
				if first.IsZero() {
					first = time.Now()
					stop()
				}
				if !aborted && (got == syscall.SIGTERM || time.Since(first) > echoWindow) {
					aborted = true
					abort()
					time.AfterFunc(echoWindow, func() { signal.Stop(signals) })
				}
			}
		}
	}()
	return func() { close(released) }
}

// SurviveClosedPipe makes a write to a closed standard output an error. By default it ends the process at once,
// and with it the calls in flight and the reports.
func SurviveClosedPipe() (release func()) {
	unread := make(chan os.Signal, 1)
	signal.Notify(unread, syscall.SIGPIPE)
	return func() { signal.Stop(unread) }
}
