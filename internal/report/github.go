package report

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// maxAnnotationBytes keeps an annotation readable in the diff of a pull request.
const maxAnnotationBytes = 4000

// GitHub writes workflow commands that annotate the .baml lines: an error for a failure, a warning for a test
// that needs review and a notice for the notes of a pass. The prefix is the project's folder in the repository.
func GitHub(w io.Writer, run *result.Run, prefix string) error {
	out := newOutput(w)
	// The escapes are those of @actions/core.
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(level string, t *result.Test, title, message string) {
		at := result.Place{File: t.File, Line: t.Line}
		if t.At != nil {
			at = *t.At
		}
		out.put("::" + level + " ")
		if at.File != "" {
			fmt.Fprintf(out, "file=%s,line=%d,", property.Replace(text.Line(path.Join(prefix, inWorkspace(t, at.File)))), at.Line)
		}
		if at.Column > 0 {
			fmt.Fprintf(out, "col=%d,", at.Column)
		}
		fmt.Fprintf(out, "title=%s::%s\n", property.Replace(text.Line(title)), data.Replace(text.Clip(message, maxAnnotationBytes)))
	}

	// GitHub shows only the first few of each level, so the broadest come first.
	if run.Error != "" {
		annotate("error", &result.Test{}, "bamltest could not run", text.Block("", run.Error))
	}
	for _, cause := range byCause(run.Tests) {
		annotate("error", cause.Tests[0], text.Count(len(cause.Tests), "test")+" could not run", explainCause(cause, false))
	}
	for _, t := range run.Tests {
		switch {
		case t.Cause != "":
		case broken(t):
			annotate("error", t, verdict(t), t.Explain(false))
		case t.Status == result.NeedsReview:
			annotate("warning", t, verdict(t), t.Explain(false))
		case t.Status == result.Passed && len(t.Notes) > 0:
			annotate("notice", t, verdict(t), t.Explain(false))
		}
	}
	return out.Flush()
}

func verdict(t *result.Test) string { return t.Name() + " (" + lookOf(t.Status).one + ")" }
