package differential

import (
	"fmt"
	"os"
	"strings"
)

const templateStrings = `template_string Quote(text: string, mark: string?) #"
  {{ mark or "'" }}{{ text }}{{ mark or "'" }}
"#
template_string Turn(who: string, says: string) #"
  {{ _.role(who) }}
  {% if says %}
    {{ says }}
  {% endif %}
"#
`

// declareDescribed adds what only ctx.output_format shows: long enums, and descriptions of several lines.
func declareDescribed(s *randomSchema) {
	description := func(at string) string {
		if oneIn(s.Rand, 2) {
			return ""
		}
		return at + "description(" + pick(s.Rand, `"plain"`, `""`, `" padded "`, `"one\ntwo"`, `"end\n"`, "#\"\n  first\n\n    indented\n\"#") + ")"
	}
	s.printf("enum Size {\n")
	for i := range pick(s.Rand, 1, 2, 6, 7) {
		s.printf("  S%d %s\n", i, pick(s.Rand, "", "", "", "", "@skip", description("@")))
	}
	s.printf("  %s\n}\n", pick(s.Rand, "Last", `@@alias("A rather long name")`))
	s.enums = append(s.enums, "Size")
	s.printf("class Note {\n  size Size? %s\n  about %s %s\n  %s\n}\n", description("@"), s.randomType(), description("@"), description("@@"))
	s.classes = append(s.classes, "Note")
}

// randomFunction declares a function whose parameters are the names that templateWriter uses; params declares x and y.
func randomFunction(s *randomSchema, name, params string) string {
	w := templateWriter{s}
	return fmt.Sprintf("function %s(%s, s: string, n: int, f: float, xs: string[], ns: int[], m: map<string, int>, maybe: int?, e: %s, pic: image) -> %s {\n"+
		"  client Chat\n  prompt ##\"\n    %s\n  \"##\n}\n",
		name, params, s.enums[0], s.randomType(), strings.ReplaceAll(w.block(2, 4), "\n", "\n    "))
}

// A templateWriter expands a grammar of templates. In its rules a word such as $text stands for any of that word's rules.
type templateWriter struct{ *randomSchema }

var templateGrammar = map[string][]string{
	"text": {
		"s", "s", `"Hello, World"`, `"a b  c"`, `" pad\n"`, `'é'`, `""`, "($text ~ $any)", "($text + $text)", "$text|upper", "$text|lower", "$text|trim",
		"$text|title", "$text|capitalize", `$text|replace("a", "o")`, "$text|indent(2)", "$text|indent(3, true, true)", "$text|reverse", "$text|e", "$any|string",
		`$list|join(", ")`, "$list|join", "($text)[1:]", "($text)[:2]", "($text)[::-1]", "($text).strip()", "($text).title()", `($text).replace("\n", " ")`,
		`"-".join(xs)`, "($text if $condition else $text)", "Quote($text)", `Quote($text, mark="*")`, "$any|pprint", "$any|tojson", "$any|tojson(indent=2)",
		"$any|$format", "$data|$format", "e.value", "ctx.client.name", "ctx.client.options.model", `"{} and {}".format($text, $number)`,
	},
	"number": {
		"n", "n", "f", "0", "1", "3", "2.5", "($number + $number)", "($number - $number)", "($number * $number)", "($number / $number)", "($number // 2)",
		"($number % 3)", "(-$number)", "(n ** 2)", "$number|abs", "$number|round", "$number|round(1)", "$number|int", "$number|float", "$list|length", "$text|length",
		"m|length", "ns|sum", "(maybe or 0)", `($text).count("a")`, `($text).find("a")`,
	},
	"list": {
		"xs", "xs", "ns", "ns", "[]", "[$any, $any]", "[$text, $text]", "range(3)", "range(1, 7, 2)|list", "$list|list", "$list|sort", "$list|sort(reverse=true)",
		"$list|reverse", "$list|unique", "$list|select", `ns|reject("odd")`, `ns|select("gt", 1)`, `xs|map("upper")`, `$list|map("string")`, "$list|batch(2)", "$list|slice(2)",
		"($list)[1:]", "($list + $list)", "m|items", "m|dictsort", "m.keys()", "m.values()|list", "($text).split()", `$text|split(" ")|list`, "$text|lines", "xs|zip(ns)|list",
	},
	"condition": {
		"$any", "(not $condition)", "($condition and $condition)", "($condition or $condition)", "($any == $any)", "($any != $any)", "($number < $number)",
		"($text >= $text)", "($text in $text)", "($any in $list)", "($text not in m)", "($any is $test)", "($any is not $test)", `(e == "Open")`, "(maybe == null)",
		`($text).startswith("a")`, `$text|regex_match("^\\w+$")`, "(n is divisibleby(2))",
	},
	"test": {"none", "defined", "undefined", "string", "number", "integer", "float", "boolean", "mapping", "sequence", "iterable", "true"},
	"data": {"x", "x", "y", "y", "xs", "m", "e", "[x, y]", `{"k": x, "b": $any}`, "{s: xs, $text: [m, ns]}"},
	"any": {
		"$data", "$data", "$text", "$text", "$number", "$list", "$condition", "maybe", "none", "missing", "x.name", `y["tags"]`, "$list|first", "$list|last", "ns|max",
		"xs[0]", "ns[-1]", `m.get("a", 9)`, "maybe|default($any)", "$any|default(1, true)", "($any or $any)",
	},
	"format": {
		`format(type="json")`, `format(type="yaml")`, `format(type="yaml")`, `format(type="toon")`,
		`format(type="toon", delimiter="pipe", indent=4)`, `format(type="toon", delimiter="tab", length_marker="#")`,
	},
	"role": {`"user"`, `"user"`, `"system"`, `"assistant"`, `"critic"`, `"nobody"`},
	"line": {
		"Some words.", "  indented  ", "", "{# a comment #}", "{{ $any }}", "<{{ $any }}>", "  {{- $text -}}  ", "{{ $data }}", "{{ $data|$format }}", "{{ $data|$format }}",
		"{{ ctx.output_format }}", "{{ _.role($role) }}", `{{ _.chat(role=$role, extra=$data) }}`, "{{ _.role($role, __baml_allow_dupe_role__=true) }}",
		"{{ Turn($role, $text) }}", "See {{ pic }} here", "{{ [pic, s] }}", "{% set s = $text %}", "{% raw %}{{ s }}{% endraw %}",
	},
}

// expand replaces each word of a rule. Past the depth it takes a word's first rule, which leads to an end.
func (w templateWriter) expand(rule string, depth int) string {
	return os.Expand(rule, func(word string) string {
		rules := templateGrammar[word]
		if depth <= 0 {
			rules = rules[:1]
		}
		return w.expand(pick(w.Rand, rules...), depth-1)
	})
}

func (w templateWriter) block(depth, mostLines int) string {
	lines := make([]string, 1+w.IntN(mostLines))
	for i := range lines {
		lines[i] = w.statement(depth)
	}
	return strings.Join(lines, pick(w.Rand, "\n", "\n", "\n", " "))
}

func (w templateWriter) statement(depth int) string {
	tag := func(inside string) string {
		return pick(w.Rand, "{% ", "{% ", "{% ", "{%- ", "{%+ ") + w.expand(inside, 3) + pick(w.Rand, " %}", " %}", " %}", " -%}")
	}
	body := func(first string) string {
		return strings.ReplaceAll(pick(w.Rand, "\n", "\n", " ")+first+w.block(depth-1, 2), "\n", "\n  ") + pick(w.Rand, "\n", "\n", "")
	}
	switch n := w.IntN(8 + 4*min(depth, 1)); {
	case n < 6:
		return w.expand("$line", 5)
	case n < 8:
		return "{{ ctx.output_format(" + w.formatOptions() + ") }}"
	case n == 8:
		return tag("if $condition") + body("") + pick(w.Rand, "", tag("else")+body(""), tag("elif $condition")+body("")) + tag("endif")
	case n == 9:
		counter := pick(w.Rand, "loop.index", "loop.last", "loop.revindex0", "loop.previtem", `loop.cycle("a", "b")`)
		return tag(pick(w.Rand, "for item in $list", "for item in $list if item", "for item in $data")) +
			body("{{ "+counter+" }}: {{ item }}\n") + pick(w.Rand, "", tag("else")+body("")) + tag("endfor")
	case n == 10:
		return tag("for key, n in m|items") + body("{{ key }}={{ n }}\n") + tag("endfor")
	}
	return tag("set block") + body("") + tag("endset") + "{{ block }}"
}

func (w templateWriter) formatOptions() string {
	return strings.Join(some(w.Rand, w.IntN(4),
		"prefix="+pick(w.Rand, `"Shape:\n"`, `""`, "none", "null"),
		"or_splitter="+pick(w.Rand, `" | "`, `"\n or "`),
		"enum_value_prefix="+pick(w.Rand, `"* "`, `""`, "none"),
		"always_hoist_enums="+pick(w.Rand, "true", "false"),
		"hoist_classes="+pick(w.Rand, "true", "true", "false", `"auto"`, "[]", fmt.Sprintf("[%q]", pick(w.Rand, w.classes...))),
		"hoisted_class_prefix="+pick(w.Rand, `"interface"`, `""`, "none"),
		"map_style="+pick(w.Rand, `"angle"`, `"object"`),
		"quote_class_fields="+pick(w.Rand, "true", "false"),
		"render_null_as="+pick(w.Rand, `"omit"`, `""`, "none"),
	), ", ")
}
