package review

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// A text longer than this is prose, which a model words anew each time.
const (
	shortWords = 5
	shortRunes = 60
)

// Suggest returns @@assert lines that hold for the value of t and, with repeats, for that of every sample.
// They are safe for a terminal. It leaves out those that the test has, and returns nil if the test is gone from p.
func Suggest(p *project.Project, t *result.Test) []string {
	test := p.Test(t.Function, t.Test)
	if test == nil || test.Function == nil {
		return nil
	}
	expressions := factsOf(test, t.Value)
	for _, sample := range t.Repeats {
		if len(sample.Value) > 0 {
			holding := factsOf(test, sample.Value)
			expressions = slices.DeleteFunc(expressions, func(e string) bool { return !slices.Contains(holding, e) })
		}
	}
	var lines []string
	for _, e := range expressions {
		if !slices.ContainsFunc(test.Constraints, func(c *project.Constraint) bool { return c.Assert && c.Source == e }) {
			lines = append(lines, "@@assert({{ "+e+" }})")
		}
	}
	return lines
}

func factsOf(test *project.Test, document json.RawMessage) []string {
	v, err := value.ParseJSON(string(document))
	if err != nil {
		return nil
	}
	f := facts{schema: test.Schema}
	f.describe("this", test.Function.Result, v)
	return f.expressions
}

type facts struct {
	schema      *project.Schema
	expressions []string
}

func (f *facts) add(expression string) { f.expressions = append(f.expressions, expression) }

func (f *facts) describe(path string, t *project.Type, v value.Value) {
	switch v := v.(type) {
	case value.String:
		isShort := utf8.RuneCountInString(string(v)) <= shortRunes && len(strings.Fields(string(v))) <= shortWords
		if literal, ok := quote(string(v)); ok && (isShort || t.Kind == project.EnumKind) {
			f.add(path + " == " + literal)
		} else {
			f.add(path + "|length > 0")
		}
	case value.Null: // baml-cli does not know null in an assertion
		f.add(path + " is none")
	case value.List:
		f.add(path + "|length == " + strconv.Itoa(len(v)))
	case *value.Map:
		f.describeObject(path, t, v)
	default:
		f.add(path + " == " + string(value.JSON(v)))
	}
}

func (f *facts) describeObject(path string, t *project.Type, object *value.Map) {
	if inner, passed, ok := splitChecked(object); ok {
		// In an assertion a checked map has no .value, only one more key.
		if m, isObject := inner.(*value.Map); !isObject || f.classOf(t, m) != nil {
			f.describe(path+".value", t, inner)
		}
		for _, name := range passed {
			f.add(path + ".checks." + name + `.status == "succeeded"`)
		}
		return
	}
	class := f.classOf(t, object)
	if class == nil {
		f.add(path + "|length == " + strconv.Itoa(object.Len()))
		return
	}
	for name, field := range object.All() {
		f.describe(path+"."+name, class.Field(name).Type, field)
	}
}

// classOf returns the class among t's members that has the fields of object, or nil if it is a map.
func (f *facts) classOf(t *project.Type, object *value.Map) *project.Class {
	switch t = f.schema.Resolve(t); t.Kind {
	case project.ClassKind:
		class := f.schema.Class(t.Name)
		for name := range object.Keys() {
			if class.Field(name) == nil {
				return nil
			}
		}
		isMissing := func(field *project.Field) bool {
			_, present := object.Get(field.Name)
			return !present && !field.Skip
		}
		if !slices.ContainsFunc(class.Fields, isMissing) {
			return class
		}
	case project.UnionKind:
		for _, member := range t.Members {
			if class := f.classOf(member, object); class != nil {
				return class
			}
		}
	}
	return nil
}

// splitChecked returns the value inside the JSON form of a [value.Checked], and the checks that it passed.
func splitChecked(object *value.Map) (inner value.Value, passed []string, ok bool) {
	inner, hasValue := object.Get("value")
	field, _ := object.Get("checks")
	checks, _ := field.(*value.Map)
	for name, check := range checks.All() {
		fields, _ := check.(*value.Map)
		status, _ := fields.Get("status")
		if own, _ := fields.Get("name"); own != value.String(name) || status == nil {
			return nil, nil, false
		}
		if status == value.String("succeeded") {
			passed = append(passed, name)
		}
	}
	return inner, passed, hasValue && object.Len() == 2 && checks.Len() > 0
}

// quote returns s as a literal, if it can be one that survives being pasted from a terminal.
// In a test block a backslash escapes nothing, and doubled braces are not allowed even inside quotes.
func quote(s string) (string, bool) {
	isHidden := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	if strings.ContainsFunc(s, isHidden) || text.Line(s) != s || strings.Contains(s, "{{") || strings.Contains(s, "}}") {
		return "", false
	}
	if !strings.Contains(s, `"`) {
		return `"` + s + `"`, true
	}
	return "'" + s + "'", !strings.Contains(s, "'")
}
