package bedrock

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/aws/smithy-go/eventstream"

	"github.com/bamltest/bamltest/internal/provider"
)

// ReadEvents reads AWS's binary event stream.
func (*account) ReadEvents(stream io.Reader, each func(event string) bool) error {
	buffered, decoder := bufio.NewReader(stream), eventstream.NewDecoder()
	var payload []byte
	for {
		// A message starts with its size. Text, such as a proxy's page, reads as a huge one.
		size, err := buffered.Peek(4)
		if len(size) == 0 && errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && binary.BigEndian.Uint32(size) > provider.MaxReplySize {
			start, _ := buffered.Peek(buffered.Buffered())
			return fmt.Errorf("it is no AWS event stream: %s", provider.Message(string(start)))
		}
		message, err := decoder.Decode(buffered, payload)
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
		payload = message.Payload
		header := func(name string) string {
			if v := message.Headers.Get(name); v != nil {
				return v.String()
			}
			return ""
		}
		switch header(":message-type") {
		case "exception":
			return fmt.Errorf("%s: %s", header(":exception-type"), provider.Message(string(payload)))
		case "error":
			return fmt.Errorf("%s: %s", header(":error-code"), header(":error-message"))
		}
		if !each(string(payload)) {
			return nil
		}
	}
}
