package watch

import (
	"os"

	"golang.org/x/term"
)

// Keys reads single key presses from a terminal.
type Keys struct {
	// Pressed receives each key. It is nil, and so never ready, without a terminal.
	Pressed <-chan byte
	fd      int
}

// NewKeys starts to read in, if it is a terminal.
func NewKeys(in *os.File) Keys {
	k := Keys{fd: int(in.Fd())}
	if !term.IsTerminal(k.fd) {
		return k
	}
	pressed := make(chan byte)
	k.Pressed = pressed
	go func() {
		for key := make([]byte, 1); ; pressed <- key[0] {
			if _, err := in.Read(key); err != nil {
				return
			}
		}
	}()
	return k
}

// Raw makes each key arrive without Enter, Ctrl+C as byte 3, until restore is called. Print nothing meanwhile.
func (k Keys) Raw() (restore func()) {
	state, err := term.MakeRaw(k.fd)
	if err != nil {
		return func() {}
	}
	return func() { _ = term.Restore(k.fd, state) }
}
