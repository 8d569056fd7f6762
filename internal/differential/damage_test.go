package differential

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A replyWriter writes a value of a type as a careless model might.
type replyWriter struct {
	*rand.Rand
	schema *project.Schema
	// One value in misfits is not quite of its type, and one token in slips is not quite JSON.
	misfits, slips int
	space          string // between the items of a list or an object
}

const never = 1 << 30

// randomReply returns a reply for t, from clean JSON to noise.
func randomReply(r *rand.Rand, schema *project.Schema, t *project.Type) string {
	w := replyWriter{r, schema, pick(r, never, 12, 6, 3), pick(r, never, never, 15, 5, 2), pick(r, "", " ", " ", "\n  ", "\r\n\t")}
	text := w.frame(w.value(t, 4))
	more := 0
	if oneIn(r, 100) {
		more = 25 // more candidates than Rust sorts by insertion
	}
	for ; more > 0 || oneIn(r, 6); more-- {
		text += pick(r, "\n", " ", "\n\nOr:\n", ", ", "") + w.frame(w.value(t, 2))
	}
	for oneIn(r, 4) {
		text = w.mutate(text)
	}
	return text
}

func (w *replyWriter) frame(body string) string {
	if oneIn(w.Rand, 2) {
		return body
	}
	return strings.Replace(pick(w.Rand,
		"```json\n@\n```", "Here it is:\n```json\n@\n```\n", "```json\n@\n```\nHope that helps!", "```\n@\n```", "```json\n@",
		"```json\r\n@\r\n```\r\n", "  ```JSON 5\n@\n  ```\n```\n", "```text\nsee below\n```\n@", "```json @```",
		"The answer is @.", "Sure! @ Anything else?", "As in [1], it's @ (see {notes}).", "<think>\nIs it {a: 1]?\n</think>\n@",
		"@\n", " @ ", "**@**", "Answer: @", "// result\n@", "\ufeff@", "@]", "@}", "[@]", `{"result": @}`), "@", body, 1)
}

func (w *replyWriter) mutate(text string) string {
	chars := []rune(text)
	i := w.IntN(len(chars) + 1)
	j := min(len(chars), i+1+w.IntN(3))
	switch w.IntN(5) {
	case 0, 1:
		chars = chars[:i]
	case 2:
		chars = slices.Delete(chars, i, j)
	default:
		chars = slices.Insert(chars, i, []rune(pick(w.Rand,
			`"`, "'", "`", "```", `"""`, ",", ", ", ":", "{", "}", "[", "]", "\n", " ", "\t", `\`, `\"`, `\u00e9`, "/", "//", "/*", "*/",
			"é", "日本", "\u00a0", "😀", "(", "0", "-", ".", "\n```\n", "\n```js\n", "null"))...)
	}
	return string(chars)
}

func (w *replyWriter) value(t *project.Type, depth int) string {
	if oneIn(w.Rand, w.misfits) {
		switch w.IntN(8) {
		case 0:
			return w.container("[", "]", 1+w.IntN(2), func(int) string { return w.value(t, depth-1) })
		case 1:
			return w.container("{", "}", 1, func(int) string { return w.pair(pick(w.Rand, "value", "name", "a"), w.value(t, depth-1)) })
		case 2:
			return w.text(w.value(t, depth-1))
		case 3:
			return pick(w.Rand, "null", "[]", "{}", `""`, "true", "0", "3.5", "None", `"N/A"`, "[null]", "[[]]", `{"a": 1, "b": [2.0, "x"]}`)
		case 4:
			if t.Kind == project.ListKind {
				return w.value(t.Elem, depth-1)
			}
		}
		if v := w.nearMiss(t); v != "" {
			return w.text(v)
		}
	}
	return w.wellTyped(t, depth)
}

func (w *replyWriter) wellTyped(t *project.Type, depth int) string {
	if depth < -2 {
		return "null"
	}
	size := w.IntN(max(min(depth+1, 4), 1))
	switch t.Kind {
	case project.StringKind:
		return w.text(pick(w.Rand, "Ada", "a b", "", "42", "true", "one, two", "say \"hi\", then go", "it's", "line\n  two\n", "café", "日本語", "x}y", "[1]",
			`C:\dir\`, "https://a.b/c", "f(x), g", "a: b", "Open", "```go\nx := 1\n```", "😀"))
	case project.IntKind:
		return pick(w.Rand, "0", "1", "2", "-7", "42", "100", "-0", "9007199254740993", "9223372036854775808", "1e3", "3.0")
	case project.FloatKind:
		return pick(w.Rand, "0.5", "1", "2.5", "-3.25", "1e21", "1e-7", "100.0", "0.00001", "-0.0", "123456789012345678901234")
	case project.BoolKind:
		return pick(w.Rand, "true", "false")
	case project.LiteralKind:
		if s, ok := t.Literal.(value.String); ok {
			return w.text(string(s))
		}
		return string(value.JSON(t.Literal))
	case project.EnumKind:
		return w.text(pick(w.Rand, w.schema.Enum(t.Name).Values...).Label)
	case project.ListKind:
		return w.container("[", "]", size, func(int) string { return w.value(t.Elem, depth-1) })
	case project.MapKind:
		return w.container("{", "}", size, func(int) string {
			key := pick(w.Rand, "a", "b", "key two", "1", "É")
			if t.Key.Kind == project.EnumKind && !oneIn(w.Rand, 4) {
				key = w.respell(pick(w.Rand, w.schema.Enum(t.Key.Name).Values...).Label)
			}
			return w.pair(key, w.value(t.Elem, depth-1))
		})
	case project.UnionKind:
		return w.value(pick(w.Rand, t.Members...), depth)
	case project.AliasKind:
		return w.value(w.schema.Alias(t.Name).Type, depth)
	case project.ClassKind:
		return w.instance(w.schema.Class(t.Name), depth)
	}
	return "null"
}

func (w *replyWriter) instance(class *project.Class, depth int) string {
	var pairs []string
	for _, field := range class.Fields {
		key := field.Label
		if oneIn(w.Rand, w.misfits) {
			key = pick(w.Rand, w.respell(key), field.Name, "extra")
		}
		if oneIn(w.Rand, 2*w.misfits) || field.Type.Optional() && (depth <= 0 || oneIn(w.Rand, 3)) {
			continue
		}
		pairs = append(pairs, w.pair(key, w.value(field.Type, depth-1)))
		if oneIn(w.Rand, 4*w.misfits) {
			pairs = append(pairs, w.pair(pick(w.Rand, key, "other"), w.value(field.Type, depth-2)))
		}
	}
	if oneIn(w.Rand, 4) {
		slices.Reverse(pairs)
	}
	return w.container("{", "}", len(pairs), func(i int) string { return pairs[i] })
}

// nearMiss returns text that a person would read as a t, or "".
func (w *replyWriter) nearMiss(t *project.Type) string {
	var word string
	switch t.Kind {
	case project.IntKind, project.FloatKind:
		return pick(w.Rand, "12", " 7, ", "2.5", "-2.5", "1,234.56", "$5", "-$3.50", "1/2", "3 / 0", "about 30 years", "1 to 2", "50%", "+4", "007", ".5", "5.",
			"1e3", "1E400", "NaN", "-inf", "٣", "1_000", "0x10", "v1.2.3", "18446744073709551615", "-0", "ten")
	case project.BoolKind:
		return pick(w.Rand, "true", "False", "TRUE.", "yes", "It is true", "true or false", "untrue", "t r u e", "fAlSe, false")
	case project.LiteralKind:
		word = strings.Trim(string(value.JSON(t.Literal)), `"`)
	case project.EnumKind:
		values := w.schema.Enum(t.Name).Values
		v := pick(w.Rand, values...)
		word = pick(w.Rand, v.Label, v.Label, v.Name, v.Label+": "+v.Description, v.Description, v.Label+" or "+pick(w.Rand, values...).Label)
	default:
		return ""
	}
	return strings.ReplaceAll(pick(w.Rand, "@", "@", "I think @.", "**@**", "@, @", "not @"), "@", w.respell(word))
}

func (w *replyWriter) respell(s string) string {
	return pick(w.Rand, s, strings.ToLower(s), strings.ToUpper(s), " "+s+" ", s+"?", strings.ReplaceAll(s, "_", " "), strings.ReplaceAll(s, " ", "_"),
		strings.NewReplacer("e", "é", "é", "e", "è", "e", "ú", "u", "ß", "ss", "o", "ø").Replace(s))
}

func (w *replyWriter) text(s string) string {
	if !oneIn(w.Rand, w.slips) {
		quoted := string(value.JSON(value.String(s)))
		if oneIn(w.Rand, 4) {
			return strings.NewReplacer("é", `\u00e9`, "😀", `\ud83d\ude00`, "/", `\/`).Replace(quoted)
		}
		return quoted
	}
	return strings.Replace(pick(w.Rand, "@", "@", "@", "'@'", "'@'", `"@"`, "`@`", `"""@"""`, "\"\"\"\n    @\n  \"\"\"", "```txt\n  @\n```", "“@”"), "@", s, 1)
}

func (w *replyWriter) pair(key, item string) string {
	colon := ":"
	if w.space != "" {
		colon = ": "
	}
	if oneIn(w.Rand, 4*w.slips) {
		colon = pick(w.Rand, " ", " : ", " = ", ":\n", ": /* c */ ")
	}
	return w.text(key) + colon + item
}

func (w *replyWriter) container(opener, closer string, size int, item func(int) string) string {
	var text strings.Builder
	text.WriteString(opener)
	if len(w.space) > 1 {
		text.WriteString(w.space)
	}
	for i := range size {
		text.WriteString(item(i))
		switch {
		case oneIn(w.Rand, 2*w.slips):
			text.WriteString(pick(w.Rand, ",", ", ", ",\n", "\n", " ", ",,", ", // note\n", " /* note */, ", "; ", ", ..."))
		case i < size-1:
			text.WriteString("," + w.space)
		}
	}
	if len(w.space) > 1 {
		text.WriteString(w.space[:len(w.space)-1])
	}
	return text.String() + closer
}
