package differential

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/value"
)

var replies = flag.Int("replies", 2000, "how many random replies to compare")

const (
	functionsPerSchema = 5
	repliesPerFunction = 8
)

func TestReplies(t *testing.T) {
	baml := startBAML(t)
	var schemas, compared, agreed, values, unanswered int
	for n := 0; compared < *replies; n++ {
		r := newRandom(n)
		schema := newSchema(r)
		source, results := clientSource+schema.String(), make([]string, functionsPerSchema)
		for i := range results {
			results[i] = schema.randomType()
			source += fmt.Sprintf("function F%d() -> %s {\n  client Model\n  prompt #\"Answer.\"#\n}\n", i, results[i])
		}
		if baml.load(source) != nil {
			continue
		}
		ours, err := loadOurs(source)
		if err != nil {
			t.Errorf("only BAML loads schema %d: %v\n%s", n, err, source)
			continue
		}
		schemas++
		for i := range functionsPerSchema * repliesPerFunction {
			function := ours.Functions[fmt.Sprint("F", i%functionsPerSchema)]
			text := randomReply(r, ours.Schema, function.Result)
			want, wantErr := baml.parse(function.Name, text)
			if errors.Is(wantErr, errNoAnswer) {
				unanswered++
				continue
			}
			got, _, err := reply.Parse(ours.Schema, function.Result, text)
			compared++
			switch {
			case err != nil && wantErr != nil:
				agreed++
			case err == nil && wantErr == nil && sameJSON(got, want):
				agreed++
				values++
			default:
				t.Errorf("schema %d:\n%stype:     %s\nreply:    %q\nBAML:     %s\nbamltest: %s",
					n, schema, results[i%functionsPerSchema], text, outcome(want, wantErr), outcome(got, err))
			}
		}
	}
	t.Logf("seed %d: %d of %d replies agree (%.3f%%), %d of them on a value and the rest on an error, over %d schemas; BAML crashed or hung on %d more",
		*seed, agreed, compared, 100*float64(agreed)/float64(compared), values, schemas, unanswered)
}

func outcome(v value.Value, err error) string {
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Sprintf("error: %.300s", message)
	}
	return string(value.JSON(v))
}
