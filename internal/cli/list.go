package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

type listedTest struct {
	Project  string `json:"project,omitempty"`
	Function string `json:"function"`
	Test     string `json:"test"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

func (cmd *testCmd) list(a *app, w *workspace) error {
	r := &runner{app: a, cmd: cmd, workspace: w}
	suites := r.load()
	if err := errors.Join(r.problems...); err != nil {
		return err
	}
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	listed := []listedTest{}
	for _, s := range suites {
		tests := s.tests
		if s.shard != nil || cmd.Failed {
			tests = testsOf(s.cases)
		}
		for _, test := range tests {
			if test.Function == nil {
				say(a.stderr, "warning: "+test.Unrunnable.Error())
			}
			switch {
			case test.Function == nil && !test.Unrunnable.Experimental:
			case w.config.OutputFormat == config.JSON:
				listed = append(listed, listedTest{s.name, test.FunctionName, test.Name, test.Span.File.Path, test.Span.Line()})
			case s.name != "":
				_, _ = fmt.Fprintf(out, "%s: %s\n", text.Line(s.name), test.ID())
			default:
				_, _ = out.WriteString(test.ID() + "\n")
			}
		}
	}
	if w.config.OutputFormat == config.JSON {
		_ = json.NewEncoder(out).Encode(struct { // Flush reports a failed write
			Version  int          `json:"version"`
			ExitCode int          `json:"exit_code"`
			Tests    []listedTest `json:"tests"`
		}{result.Version, result.ExitOK, listed})
	}
	return out.Flush()
}
