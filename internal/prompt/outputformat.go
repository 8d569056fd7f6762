package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// maxOutputFormat is the most bytes that ctx.output_format may have. A class is written out at each of its uses,
// so a few dozen classes can make a text that no memory holds.
const maxOutputFormat = 8 << 20

const (
	mostInlineValues  = 6  // an enum with more is hoisted
	longestInlineEnum = 15 // in bytes; a list of a longer enum takes three lines
)

// formatOptions are the keywords of ctx.output_format. They are comparable, to be part of a cache's key.
type formatOptions struct {
	hasPrefix       bool
	noPrefix        bool
	prefix          string
	orSplitter      string
	enumValuePrefix string
	classPrefix     string
	null            string
	hoistEnums      bool
	hoistAllClasses bool
	hoistClasses    string // names, each with a NUL after it
	mapAsObject     bool
	quoteFields     bool
}

var defaultFormat = formatOptions{orSplitter: " or ", enumValuePrefix: "- ", null: "null"}

// A formatWriter writes one ctx.output_format. After an error it does no more work.
type formatWriter struct {
	formatOptions
	schema         *project.Schema
	reach          *reach
	hoistedEnums   nameSet
	hoistedClasses nameSet

	text    strings.Builder
	newline string // with the indent of the type being written
	err     error
}

// outputFormat returns the text that asks a model for the result type.
func outputFormat(schema *project.Schema, result *project.Type, options formatOptions) (string, error) {
	w := &formatWriter{formatOptions: options, schema: schema, reach: reachOf(schema, result), newline: "\n"}
	if err := w.hoist(); err != nil {
		return "", err
	}
	if result.Kind == project.StringKind && !w.hasPrefix {
		return "", nil
	}
	if result.Kind != project.EnumKind {
		w.definitions()
	}
	if w.hasPrefix {
		w.write(w.prefix)
	} else if !w.noPrefix {
		w.write(w.usualPrefix(result))
	}
	if result.Kind == project.EnumKind {
		w.enumDefinition(schema.Enum(result.Name))
	} else {
		w.typ(result)
	}
	if w.err != nil {
		return "", w.err
	}
	return strings.TrimRight(w.text.String(), "\n"), nil
}

// hoist picks the enums and classes that are defined once, at the top, and then go by name.
func (w *formatWriter) hoist() error {
	for _, name := range w.reach.enums.names {
		values := shownValues(w.schema.Enum(name))
		if w.hoistEnums || len(values) > mostInlineValues || slices.ContainsFunc(values, func(v *project.Decl) bool { return v.Described }) {
			w.hoistedEnums.add(name)
		}
	}
	w.hoistedClasses.add(w.reach.recursiveClasses.names...)
	if w.hoistAllClasses {
		w.hoistedClasses.add(w.reach.classes.names...)
	}
	named := strings.Split(w.hoistClasses, "\x00")
	w.hoistedClasses.add(named[:len(named)-1]...)
	for _, name := range w.hoistedClasses.names {
		if !w.reach.classes.has[name] {
			return fmt.Errorf("cannot hoist %q: the result type shows no such class%s", name,
				diag.Suggest(name, slices.Values(w.reach.classes.names)))
		}
	}
	return nil
}

func shownValues(enum *project.Enum) []*project.Decl {
	return slices.DeleteFunc(slices.Clone(enum.Values), func(v *project.Decl) bool { return v.Skip })
}

func (w *formatWriter) definitions() {
	for _, name := range w.hoistedEnums.names {
		w.enumDefinition(w.schema.Enum(name))
		w.write("\n\n")
	}
	keyword := ""
	if w.classPrefix != "" {
		keyword = w.classPrefix + " "
	}
	for _, name := range w.hoistedClasses.names {
		w.write(keyword, name, " ")
		w.classBody(w.schema.Class(name))
		w.write("\n\n")
	}
	for _, name := range w.reach.aliases.names {
		w.write(keyword, name, " = ")
		w.typ(w.schema.Alias(name).Type)
		w.write("\n")
	}
	if len(w.reach.aliases.names) > 0 {
		w.write("\n")
	}
}

func (w *formatWriter) usualPrefix(result *project.Type) string {
	switch result.Kind {
	case project.IntKind:
		return "Answer as an "
	case project.FloatKind, project.BoolKind:
		return "Answer as a "
	case project.NullKind:
		return "Answer ONLY with null:\n"
	case project.LiteralKind:
		return "Answer using this specific value:\n"
	case project.EnumKind:
		return "Answer with any of the categories:\n"
	case project.ListKind:
		return "Answer with a JSON Array using this schema:\n"
	case project.ClassKind, project.AliasKind:
		sentence := "Answer in JSON using this " + cmp.Or(w.classPrefix, "schema") + ":"
		if w.goesByName(result) {
			return sentence + " "
		}
		return sentence + "\n"
	case project.UnionKind:
		if len(result.Members) != 2 || result.Members[1].Kind != project.NullKind {
			return "Answer in JSON using any of these schemas:\n"
		}
	}
	return "Answer in JSON using this schema:\n"
}

func (w *formatWriter) goesByName(t *project.Type) bool {
	return t.Kind == project.AliasKind || t.Kind == project.ClassKind && w.hoistedClasses.has[t.Name]
}

// write indents the lines of every text, blank ones and those of an option too.
func (w *formatWriter) write(texts ...string) {
	for _, text := range texts {
		if w.err != nil {
			return
		}
		w.text.WriteString(strings.ReplaceAll(text, "\n", w.newline))
		if w.text.Len() > maxOutputFormat {
			w.err = fmt.Errorf("ctx.output_format is longer than the limit of %d MiB; "+
				"ctx.output_format(hoist_classes=true) writes each class once", maxOutputFormat>>20)
		}
	}
}

func (w *formatWriter) typ(t *project.Type) {
	if w.err != nil {
		return
	}
	if w.goesByName(t) {
		w.write(t.Name)
		return
	}
	switch t.Kind {
	case project.StringKind, project.IntKind, project.FloatKind, project.BoolKind:
		w.write((&project.Type{Kind: t.Kind}).String())
	case project.NullKind:
		w.write(w.null)
	case project.LiteralKind:
		if text, isText := t.Literal.(value.String); isText {
			w.write(`"`, string(text), `"`)
		} else {
			w.write(string(value.JSON(t.Literal)))
		}
	case project.EnumKind:
		w.write(w.enumUse(t.Name))
	case project.ClassKind:
		w.classBody(w.schema.Class(t.Name))
	case project.ListKind:
		w.list(t.Elem)
	case project.MapKind:
		marks := [3]string{"map<", ", ", ">"}
		if w.mapAsObject {
			marks = [3]string{"{", ": ", "}"}
		}
		w.write(marks[0])
		w.typ(t.Key)
		w.write(marks[1])
		w.typ(t.Elem)
		w.write(marks[2])
	case project.UnionKind:
		for i, member := range t.Members {
			if i > 0 {
				w.write(w.orSplitter)
			}
			w.typ(member)
		}
	default:
		w.err = fmt.Errorf("ctx.output_format cannot ask a model for %s", t)
	}
}

func (w *formatWriter) indented(t *project.Type) {
	outer := w.newline
	w.newline += "  "
	w.typ(t)
	w.newline = outer
}

func (w *formatWriter) list(elem *project.Type) {
	switch {
	case elem.Kind == project.UnionKind && slices.ContainsFunc(elem.Members, isPrimitiveOrListOfIt):
		w.write("(")
		w.typ(elem)
		w.write(")[]")
	case isPrimitive(elem) || w.goesByName(elem) || elem.Kind == project.EnumKind && len(w.enumUse(elem.Name)) <= longestInlineEnum:
		w.typ(elem)
		w.write("[]")
	default:
		w.write("[\n  ")
		w.indented(elem)
		w.write("\n]")
	}
}

func isPrimitive(t *project.Type) bool {
	switch t.Kind {
	case project.StringKind, project.IntKind, project.FloatKind, project.BoolKind, project.NullKind:
		return true
	}
	return false
}

func isPrimitiveOrListOfIt(t *project.Type) bool {
	return isPrimitive(t) || t.Kind == project.ListKind && isPrimitiveOrListOfIt(t.Elem)
}

func (w *formatWriter) enumUse(name string) string {
	enum := w.schema.Enum(name)
	if w.hoistedEnums.has[name] {
		return enum.Label
	}
	var quoted []string
	for _, v := range shownValues(enum) {
		quoted = append(quoted, "'"+v.Label+"'")
	}
	return strings.Join(quoted, w.orSplitter)
}

func (w *formatWriter) enumDefinition(enum *project.Enum) {
	w.write(enum.Label, "\n----")
	for _, v := range shownValues(enum) {
		w.write("\n", w.enumValuePrefix, v.Label)
		if v.Described {
			w.write(": ", strings.ReplaceAll(v.Description, "\n", "\n  "))
		}
	}
}

func (w *formatWriter) classBody(class *project.Class) {
	w.write("{\n")
	if description := strings.TrimSpace(class.Description); description != "" {
		w.comment(strings.ReplaceAll(description, "\r\n", "\n"))
		w.write("\n")
	}
	quote := ""
	if w.quoteFields {
		quote = `"`
	}
	for _, field := range class.Fields {
		if field.Skip {
			continue
		}
		if field.Described {
			w.comment(field.Description)
		}
		w.write("  ", quote, field.Label, quote, ": ")
		w.indented(field.Type)
		w.write(",\n")
	}
	w.write("}")
}

func (w *formatWriter) comment(text string) {
	w.write("  // ", strings.ReplaceAll(text, "\n", "\n  // "), "\n")
}
