package review

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// A choice is what the reviewer decided, as the screen confirms it.
type choice string

const (
	approve   choice = "approved"
	reject    choice = "rejected"
	skip      choice = "skipped"
	quit      choice = "quit"
	interrupt choice = "interrupted"
)

const (
	ctrlC  = 0x03
	ctrlD  = 0x04
	escape = 0x1b
)

type keyboard struct {
	keys     *bufio.Reader
	terminal *os.File // or nil
}

func newKeyboard(in io.Reader) keyboard {
	k := keyboard{keys: bufio.NewReader(in)}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		k.terminal = file
	}
	return k
}

// choose asks, and waits for a key that means something. A terminal is raw only for that time.
func (k keyboard) choose(ask func()) (choice, error) {
	if k.terminal == nil {
		ask()
		return k.read()
	}
	// A signal's default action would leave the terminal raw.
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	fd := int(k.terminal.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return quit, err
	}
	ask()
	type outcome struct {
		choice choice
		err    error
	}
	pressed, got := make(chan outcome, 1), outcome{choice: interrupt}
	go func() {
		choice, err := k.read()
		pressed <- outcome{choice, err}
	}()
	select {
	case got = <-pressed:
	case <-signalled.Done():
	}
	return got.choice, errors.Join(got.err, term.Restore(fd, state))
}

func (k keyboard) read() (choice, error) {
	for {
		key, err := k.keys.ReadByte()
		if errors.Is(err, io.EOF) {
			return quit, nil
		} else if err != nil {
			return quit, err
		}
		switch key {
		case 'a':
			return approve, nil
		case 'r':
			return reject, nil
		case 's':
			return skip, nil
		case 'q', ctrlD:
			return quit, nil
		case ctrlC:
			return interrupt, nil
		case escape: // the letters of an arrow key or of Alt+a are no choice
			_, _ = k.keys.Discard(k.keys.Buffered())
		}
	}
}
