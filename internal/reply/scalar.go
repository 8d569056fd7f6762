package reply

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// exactScalar returns n as a primitive or a literal, or nil.
func exactScalar(t *project.Type, n *jsonish.Node) value.Value {
	switch {
	case t.Kind == project.StringKind && n.Kind == jsonish.String:
		return value.String(n.Text)
	case t.Kind == project.IntKind && n.Kind == jsonish.Int:
		return value.Int(n.Int())
	case t.Kind == project.FloatKind && n.IsNumber():
		return value.Float(n.Float())
	case t.Kind == project.BoolKind && n.Kind == jsonish.Bool:
		return value.Bool(n.Bool())
	case t.Kind == project.NullKind && n.Kind == jsonish.Null:
		return value.Null{}
	case t.Kind != project.LiteralKind:
	case n.Kind == jsonish.String && t.Literal == value.String(n.Text),
		n.Kind == jsonish.Int && t.Literal == value.Int(n.Int()),
		n.Kind == jsonish.Bool && t.Literal == value.Bool(n.Bool()):
		return t.Literal
	}
	return nil
}

func (p *fitter) exactEnum(t *project.Type, n *jsonish.Node) (f fit) {
	if n.Kind != jsonish.String {
		return f
	}
	enum := p.schema.Enum(t.Name)
	for _, v := range enum.Values {
		if v.Label == n.Text && !v.Skip {
			f.value = value.Enum{Type: enum.Name, Name: v.Name}
			break
		}
	}
	return f
}

func (p *fitter) looseScalar(t *project.Type, n *jsonish.Node, at site) fit {
	if v := exactScalar(t, n); v != nil {
		return fit{value: v}
	}
	switch {
	case t.Kind == project.NullKind:
		f := marked(value.Null{}, discarded)
		if word := strings.TrimSpace(n.Text); !strings.EqualFold(word, "null") && !strings.EqualFold(word, "none") {
			f.note(remark{fact: discardedValue, node: n})
		}
		return f
	case n.Kind == jsonish.Null:
	case t.Kind == project.StringKind:
		f := marked(value.String(p.display(n)), stringified)
		if n.Kind == jsonish.List || n.Kind == jsonish.Object {
			f.note(remark{fact: flattened, node: n})
		}
		return f
	case t.Kind == project.EnumKind:
		f := p.match(t, n, p.matcher.enumSpellings(p.schema.Enum(t.Name)))
		p.constrain(&f, p.looseConstraints(t))
		return f
	case t.Kind == project.LiteralKind:
		return p.looseLiteral(t, n, at)
	case t.Kind == project.MediaKind || t.Kind == project.TupleKind:
	case n.Kind == jsonish.List:
		return p.bestItem(t, n, at)
	case t.Kind == project.BoolKind && n.Kind == jsonish.String:
		f := p.match(t, n, p.matcher.boolSpellings())
		f.marks, f.score = 0, 0 // however it was found, the price is the same
		f.mark(fromText)
		return f
	case t.Kind == project.IntKind && n.IsNumber():
		return intOf(n, n)
	case t.Kind != project.BoolKind && n.Kind == jsonish.String:
		p.spend(len(n.Text) / bytesPerStep)
		return numberInText(t, n)
	}
	return mismatch(t, n)
}

// The types through which a literal int or bool is fitted.
var intType, boolType = &project.Type{Kind: project.IntKind}, &project.Type{Kind: project.BoolKind}

func (p *fitter) looseLiteral(t *project.Type, n *jsonish.Node, at site) (f fit) {
	if n.Kind == jsonish.Object && len(n.Items) == 1 {
		if only := &n.Items[0]; only.Kind != jsonish.Null && only.Kind != jsonish.List && only.Kind != jsonish.Object {
			f = p.loose(t, only, at)
			f.mark(unwrapped)
			return f
		}
	}
	switch literal := t.Literal.(type) {
	case value.String:
		return p.match(t, n, []spelling{{t.Literal, p.matcher.forms(string(literal))}})
	case value.Int:
		f = p.looseScalar(intType, n, at)
	case value.Bool:
		f = p.looseScalar(boolType, n, at)
	}
	if f.value != t.Literal {
		return mismatch(t, n)
	}
	return f
}

// intOf returns a number, which was read from source, as an int.
func intOf(number, source *jsonish.Node) fit {
	switch number.Kind {
	case jsonish.Int:
		return fit{value: value.Int(number.Int())}
	case jsonish.Uint:
		f := fit{value: value.Int(number.Int())}
		f.note(remark{fact: changedNumber, node: source, value: f.value})
		return f
	}
	return round(number.Float(), source)
}

// round rounds half away from zero and saturates, as Rust does.
func round(x float64, source *jsonish.Node) fit {
	var i int64
	switch r := math.Round(x); {
	case r >= math.MaxInt64:
		i = math.MaxInt64
	case r <= math.MinInt64:
		i = math.MinInt64
	case !math.IsNaN(r):
		i = int64(r)
	}
	f := marked(value.Int(i), rounded)
	if float64(i) != x {
		f.note(remark{fact: changedNumber, node: source, value: f.value})
	}
	return f
}

// numberInText reads the string n as a number, a fraction, or prose that holds just one number.
func numberInText(t *project.Type, n *jsonish.Node) (f fit) {
	s := strings.TrimRight(strings.TrimSpace(n.Text), ",")
	number, ok := jsonish.ParseNumber(s)
	if ok && t.Kind == project.IntKind {
		return intOf(&number, n)
	}
	x, written := number.Float(), ""
	if ok && x == 0 && s[0] == '-' {
		x = math.Copysign(0, -1)
	}
	if !ok {
		x, ok = fraction(s)
	}
	if !ok {
		if x, written, ok = onlyNumber(s); !ok {
			return mismatch(t, n)
		}
	}
	if t.Kind == project.IntKind {
		f = round(x, n)
	} else if f.value = value.Float(x); math.IsInf(x, 0) || math.IsNaN(x) {
		f.note(remark{fact: changedNumber, node: n, value: f.value})
	}
	if written != "" && t.Kind == project.FloatKind {
		f.mark(fromText)
	}
	if written != "" && written != s {
		f.remarks, f.losses = nil, 0
		f.note(remark{fact: numberInProse, node: n, value: f.value})
	}
	return f
}

func fraction(s string) (float64, bool) {
	above, below, _ := strings.Cut(s, "/")
	a, aOK := jsonish.ParseNumber(strings.TrimSpace(above))
	b, bOK := jsonish.ParseNumber(strings.TrimSpace(below))
	return a.Float() / b.Float(), aOK && bOK && b.Float() != 0
}

// numberPattern finds the digits of any script, though only ASCII ones can then be read.
var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[-+]?\$?(?:\p{Nd}+(?:,\p{Nd}+)*(?:\.\p{Nd}+)?|\.\p{Nd}+)(?:e[-+]?\p{Nd}+)?`)
})

var numberDecorations = strings.NewReplacer(",", "", "$", "")

func onlyNumber(s string) (x float64, written string, ok bool) {
	if !strings.ContainsAny(s, "0123456789") {
		return 0, "", false
	}
	found := numberPattern().FindAllString(s, 2)
	if len(found) != 1 {
		return 0, "", false
	}
	number, ok := jsonish.ParseNumber(numberDecorations.Replace(found[0]))
	return number.Float(), found[0], ok
}
