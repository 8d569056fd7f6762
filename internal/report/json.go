package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/result"
)

// maxReportBytes is the largest JSON report that ReadJSON reads.
const maxReportBytes = 2 << 30

// maxSamples bounds the work that a damaged report can ask of an exact test.
const maxSamples = 1_000_000

// JSON writes the run as one document, with a line for each test.
func JSON(w io.Writer, run *result.Run) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	out := newOutput(w)

	head := *run
	head.Version, head.Tests = result.Version, []*result.Test{}
	if err := encoder.Encode(&head); err != nil {
		return err
	}
	// Tests is the last field, so the document can be left open inside it.
	writeInert(out, bytes.TrimSuffix(buffer.Bytes(), []byte("]}\n")))
	separator := "\n"
	for _, t := range run.Tests {
		buffer.Reset()
		if err := encoder.Encode(withoutNulls(*t)); err != nil {
			return fmt.Errorf("writing %s as JSON: %w", t.Name(), err)
		}
		out.put(separator)
		writeInert(out, bytes.TrimSuffix(buffer.Bytes(), []byte("\n")))
		separator = ",\n"
	}
	out.put("\n]}\n")
	return out.Flush()
}

func withoutNulls(t result.Test) *result.Test {
	fill := func(s *result.Sample) {
		if s.Checks == nil {
			s.Checks = map[string]bool{}
		}
		if s.Notes == nil {
			s.Notes = []string{}
		}
	}
	fill(&t.Sample)
	t.Repeats = slices.Clone(t.Repeats)
	for i := range t.Repeats {
		fill(&t.Repeats[i])
	}
	return &t
}

// writeInert writes JSON with escapes for what JSON allows in a string but a terminal or a CI log would act on:
// DEL, the C1 and bidirectional controls, and the "##" that starts a command of a CI runner.
func writeInert(out output, document []byte) {
	written := 0
	for i := 0; i < len(document); {
		c := document[i]
		if c < unicode.MaxASCII && c != '#' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(document[i:])
		command := c == '#' && (bytes.HasPrefix(document[i:], []byte("##[")) || bytes.HasPrefix(document[i:], []byte("##vso[")))
		if command || r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			_, _ = out.Write(document[written:i])
			fmt.Fprintf(out, `\u%04x`, r)
			written = i + size
		}
		i += size
	}
	_, _ = out.Write(document[written:])
}

// ReadJSON reads a report that JSON wrote.
func ReadJSON(path string) (*result.Run, error) {
	document, err := files.ReadText(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	const advice = "make one with `bamltest test --output-format json`"
	var run result.Run
	data := []byte(document)
	err = json.Unmarshal(data, &run)
	switch {
	case run.Version > result.Version:
		return nil, fmt.Errorf("%s has format version %d, and this bamltest reads version %d; update bamltest", path, run.Version, result.Version)
	case strings.TrimSpace(document) == "":
		return nil, fmt.Errorf("%s is empty; %s", path, advice)
	case err != nil:
		return nil, fmt.Errorf("%s is not a JSON report: %w; %s", path, err, advice)
	case run.Version != result.Version || run.Tests == nil:
		return nil, fmt.Errorf(`%s is not a JSON report: it needs "version" and "tests"; %s`, path, advice)
	}
	for i, t := range run.Tests {
		if t == nil || lookOf(t.Status).status == "" {
			return nil, fmt.Errorf("%s: test %d has no known status", path, i+1)
		}
		if t.Samples.Passed < 0 || t.Samples.Passed > t.Samples.Total || t.Samples.Total > maxSamples {
			return nil, fmt.Errorf("%s: test %d cannot have passed %d of %d samples", path, i+1, t.Samples.Passed, t.Samples.Total)
		}
	}
	return &run, nil
}
