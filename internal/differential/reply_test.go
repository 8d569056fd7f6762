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
		results := make([]string, functionsPerSchema)
		var functions, builder string
		for i := range results {
			results[i] = schema.randomType()
			functions += fmt.Sprintf("function F%d() -> %s {\n  client Model\n  prompt #\"Answer.\"#\n}\n", i, results[i])
		}
		declarations := schema.String()
		if oneIn(r, 5) {
			declarations, builder = schema.extend()
		}
		source := clientSource + declarations + functions
		if baml.loadDynamic(source, builder) != nil {
			continue
		}
		ours, err := loadOurs(source + "test T {\n  functions [F0]\n  args {}\n  type_builder {\n" + builder + "  }\n}\n")
		if err != nil {
			t.Errorf("only BAML loads schema %d: %v\n%s%s", n, err, source, builder)
			continue
		}
		schemas++
		types := ours.Test("F0", "T").Schema
		for i := range functionsPerSchema * repliesPerFunction {
			function := ours.Functions[fmt.Sprint("F", i%functionsPerSchema)]
			text := randomReply(r, types, function.Result)
			want, wantErr := baml.parse(function.Name, text)
			if errors.Is(wantErr, errNoAnswer) {
				unanswered++
				continue
			}
			got, _, err := reply.Parse(types, function.Result, text)
			compared++
			switch {
			case err != nil && wantErr != nil:
				agreed++
			case err == nil && wantErr == nil && sameJSON(got, want):
				agreed++
				values++
			default:
				t.Errorf("schema %d:\n%stype:     %s\nreply:    %q\nBAML:     %s\nbamltest: %s",
					n, declarations+builder, results[i%functionsPerSchema], text, outcome(want, wantErr), outcome(got, err))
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
