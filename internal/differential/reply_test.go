package differential

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/reply"
)

var replies = flag.Int("replies", 2000, "how many random replies to compare")

const (
	functionsPerSchema = 5
	repliesPerFunction = 8
)

func TestReplies(t *testing.T) {
	baml := startBAML(t)
	var count tally
	for n := 0; count.compared < *replies; n++ {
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
		p, err := loadOurs(source + "test T {\n  functions [F0]\n  args {}\n  type_builder {\n" + builder + "  }\n}\n")
		if err != nil {
			t.Errorf("only BAML loads schema %d: %v\n%s%s", n, err, source, builder)
			continue
		}
		types := p.Test("F0", "T").Schema
		if builder != "" && slices.ContainsFunc(schema.aliases, func(name string) bool { return namesRecursiveAlias(types.Alias(name).Type) }) {
			continue
		}
		count.schemas++
		for i := range functionsPerSchema * repliesPerFunction {
			function := p.Functions[fmt.Sprint("F", i%functionsPerSchema)]
			text := randomReply(r, types, function.Result)
			want, wantErr := baml.parse(function.Name, text)
			got, _, err := reply.Parse(types, function.Result, text)
			if ours, theirs := (outcome{got, err}), (outcome{want, wantErr}); count.differ(ours, theirs) {
				t.Errorf("schema %d:\n%stype:     %s\nreply:    %q\nBAML:     %s\nbamltest: %s",
					n, declarations+builder, results[i%functionsPerSchema], text, theirs, ours)
			}
		}
	}
	count.log(t, "replies")
}

// namesRecursiveAlias finds the bodies of aliases that the npm package cannot answer for. Its TypeBuilder expands the
// project's aliases a second time, which opens a recursive one by a level, and a test's type_builder does not.
// testdata/conformance/recursive-alias-in-a-type-builder.txtar holds what baml-cli does with them.
func namesRecursiveAlias(t *project.Type) bool {
	return t.Kind == project.AliasKind || slices.ContainsFunc(t.Members, namesRecursiveAlias)
}
