package llm

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/text"
)

const maxMessageSize = 1000

// clean makes a provider's words fit to show. It masks first, since a clipped secret would no longer be found.
func (c *Caller) clean(message string) string {
	return text.Clip(c.options.Secrets.Mask(message), maxMessageSize)
}

// A cleanError has a message without secrets, and a cause for errors.Is and errors.As.
type cleanError struct {
	message string
	cause   error
}

func (e *cleanError) Error() string { return e.message }
func (e *cleanError) Unwrap() error { return e.cause }

// failed returns err as a fault of the target.
func (c *Caller) failed(t *target, err error) error {
	return &cleanError{"client " + t.Client.Name + ": " + c.clean(err.Error()), err}
}

// mask returns err itself unless it shows a secret.
func (c *Caller) mask(err error) error {
	if masked := c.options.Secrets.Mask(err.Error()); masked != err.Error() {
		return &cleanError{masked, err}
	}
	return err
}

// setupError returns a fault of the target that all its tests share.
func (c *Caller) setupError(t *target, format string, args ...any) *SetupError {
	return &SetupError{c.clean("client " + t.Client.Name + ": " + fmt.Sprintf(format, args...))}
}

// shared returns the target's first error with this cause, since a provider's words may differ each time.
func (c *Caller) shared(t *target, cause provider.Cause, what string, err error) error {
	first, _ := t.setup.LoadOrStore(cause, c.setupError(t, "%s: %v", what, err))
	return first.(*SetupError)
}

func statusError(status int, message string) error {
	head := strings.TrimSpace("HTTP " + strconv.Itoa(status) + " " + http.StatusText(status))
	if message == "" {
		return errors.New(head)
	}
	return errors.New(head + ": " + message)
}
