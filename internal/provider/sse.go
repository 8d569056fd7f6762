package provider

import (
	"io"
	"strings"
	"sync"
)

type block [32 << 10]byte

var blocks = sync.Pool{New: func() any { return new(block) }}

// readServerSentEvents passes the data of each event to each, until that returns false. It also returns
// how the stream starts, which says what came instead if there were no events.
// It makes one string of each block that it reads, and events are slices of those.
func readServerSentEvents(stream io.Reader, each func(data string) bool) (start string, err error) {
	buffer := blocks.Get().(*block)
	defer blocks.Put(buffer)
	var (
		partial []byte   // the start of a line whose end has not come
		data    []string // the lines of an event whose end has not come
		size    int      // of data
		afterCR bool     // the last block ended in a CR, whose LF may start this one
	)
	for err == nil {
		var n int
		n, err = stream.Read(buffer[:])
		rest := string(buffer[:n])
		if len(start) < len(buffer)/8 {
			start += rest
		}
		if afterCR {
			rest = strings.TrimPrefix(rest, "\n")
		}
		if n > 0 {
			afterCR = buffer[n-1] == '\r'
		}
		rest = strings.ReplaceAll(strings.ReplaceAll(rest, "\r\n", "\n"), "\r", "\n")
		for {
			line, after, whole := strings.Cut(rest, "\n")
			if rest = after; !whole {
				partial = append(partial, line...)
				break
			}
			if len(partial) > 0 {
				line, partial = string(append(partial, line...)), partial[:0]
			}
			if field, ok := strings.CutPrefix(strings.TrimPrefix(line, "\ufeff"), "data:"); ok {
				data, size = append(data, strings.TrimPrefix(field, " ")), size+len(line)
			} else if line == "" && len(data) > 0 {
				if !each(strings.Join(data, "\n")) {
					return start, nil
				}
				data, size = data[:0], 0
			}
		}
		if len(partial)+size > MaxReplySize {
			return start, errReplyTooLarge
		}
	}
	if err == io.EOF {
		err = nil
	}
	return start, err
}
