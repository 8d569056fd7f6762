package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// quoteSize is how many bytes of a value, a type or a path a message shows.
const quoteSize = 120

// notes puts the notes of f into words, in the order of the value. The first on a cut is never left out.
func (p *fitter) notes(f *fit) (notes []string) {
	var visit func(r *remark, path string)
	visit = func(r *remark, path string) {
		if r == nil {
			return
		}
		visit(r.earlier, path)
		if r.fact == within {
			visit(r.inner, r.step.after(path))
		} else if len(notes) < maxNotes || r.fact == cutShort && len(notes) == maxNotes {
			notes = append(notes, p.explain(r, path))
		}
	}
	visit(f.remarks, "")
	if more := int(f.losses) - len(notes); more > 0 {
		notes = append(notes, "and "+text.Count(more, "more note")+" on this reply")
	}
	return notes
}

func (s step) after(path string) string {
	switch s.kind {
	case fieldStep:
		return strings.TrimPrefix(path+"."+s.name, ".")
	case itemStep:
		return path + "[" + strconv.Itoa(s.index) + "]"
	case keyStep:
		return path + "[" + quote(s.name) + "]"
	}
	return path
}

// explain returns r, which is about the value at path, as "path: what happened".
func (p *fitter) explain(r *remark, path string) string {
	for ; r.fact == within; r = r.inner {
		path = r.step.after(path)
	}
	if path = r.step.after(path); r.fact == missingField {
		path = step{kind: fieldStep, name: r.field.Name}.after(path)
	}
	message := p.describe(r)
	if r.inner != nil {
		message += ": " + p.explain(r.inner, "")
	}
	if r.fact <= missingField && r.node.Flaw == jsonish.Cut {
		message += "; the reply is cut short there"
	}
	if path == "" {
		return message
	}
	return text.Clip(path, quoteSize) + ": " + message
}

func (p *fitter) describe(r *remark) string {
	switch r.fact {
	case wrongValue:
		return fmt.Sprintf("wanted %s, got %s", p.wanted(r.want), show(r.node))
	case missingField:
		return fmt.Sprintf("wanted %s, but the key %s is missing from %s", p.wanted(r.field.Type), quote(r.field.Label), show(r.node))
	case ambiguous:
		return fmt.Sprintf("wanted %s, got %s, which matches each of %s equally", p.wanted(r.want), show(r.node), showValue(r.value))
	case mixedKeys:
		return fmt.Sprintf("BAML cannot return a map as %s; give the maps of a union the same type of key, and declare all or none of them in a type_builder", typeName(r.want))
	case falseConstraint:
		return describeConstraint(r)
	case cutShort:
		return "the reply is cut short: it ends before this value is closed"
	case undecodedEscape:
		return `the reply is not valid JSON, so BAML garbles the \u escapes in ` + show(r.node)
	case skippedText:
		return "the reply is not valid JSON, and BAML skips some of the text after " + show(r.node)
	case droppedItem:
		return "list item dropped"
	case droppedPair:
		return "map pair dropped"
	case firstDuplicate:
		return "the key is repeated; only its first value is kept"
	case lastDuplicate:
		return "the key is repeated; only its last value is kept"
	case unknownKey:
		return fmt.Sprintf("the key %s names no field and was dropped, while a field has no key", quote(r.node.Key))
	case noObject:
		return fmt.Sprintf("%s was discarded for an empty %s", show(r.node), r.want.Name)
	case replacedValue:
		return "the value was discarded and read as " + showValue(r.value)
	case filledIn:
		return "missing from the reply, and read as " + showValue(r.value)
	case discardedValue:
		return show(r.node) + " was discarded and read as null"
	case flattened:
		return show(r.node) + " is no string, and was flattened into one"
	case changedNumber:
		return fmt.Sprintf("the number %s was changed to %s", show(r.node), showValue(r.value))
	case numberInProse:
		return fmt.Sprintf("the number %s was picked out of the text %s", showValue(r.value), show(r.node))
	case partOfText:
		return fmt.Sprintf("%s was picked out of the text %s", showValue(r.value), show(r.node))
	case matchedInside:
		return fmt.Sprintf("%s was matched as a substring of %s", showValue(r.value), show(r.node))
	case oneOfList:
		return fmt.Sprintf("one value was wanted, so all but one of %s were dropped", show(r.node))
	}
	return "the reply holds several answers that fit; only one is kept"
}

func describeConstraint(r *remark) string {
	c, attribute := r.constraint, "@check"
	if c.Assert {
		attribute = "@assert"
	}
	written := strings.TrimSpace(attribute+" "+c.Name) + " {{ " + text.Line(c.Source) + " }}"
	if r.err != nil {
		return fmt.Sprintf("%s cannot be evaluated on %s: %v", written, showValue(r.value), r.err)
	}
	return fmt.Sprintf("%s failed on %s", written, showValue(r.value))
}

// wanted names t, with the spellings of an enum.
func (p *fitter) wanted(t *project.Type) string {
	if t.Kind != project.EnumKind {
		return typeName(t)
	}
	var labels []string
	for _, v := range p.schema.Enum(t.Name).Values {
		if !v.Skip {
			labels = append(labels, v.Label)
		}
	}
	return fmt.Sprintf("%s (%s)", t.Name, line(cmp.Or(strings.Join(labels, ", "), "which has no values")))
}

func typeName(t *project.Type) string { return line(t.String()) }

// show returns what the reply has at n.
func show(n *jsonish.Node) string {
	switch {
	case n.Kind == jsonish.String || n.Kind == jsonish.Choice:
		return quote(n.Text)
	case n.IsWrapper():
		return show(&n.Items[0])
	case n.Kind == jsonish.List && slices.ContainsFunc(n.Items, func(item jsonish.Node) bool { return item.IsWrapper() }):
		return "the reply's " + text.Count(len(n.Items), "part")
	}
	s := n.Prefix(quoteSize)
	if len(s) > quoteSize {
		s = strings.ToValidUTF8(s[:quoteSize], "") + " …"
	}
	return text.Line(s)
}

func showValue(v value.Value) string { return line(string(value.JSON(v))) }

func quote(s string) string {
	return text.Line(string(value.AppendString(nil, text.Clip(s, quoteSize))))
}

func line(s string) string { return text.Line(text.Clip(s, quoteSize)) }
