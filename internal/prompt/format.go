package prompt

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/prompt/notation"
	"github.com/bamltest/bamltest/internal/value"
)

// The limits of a value that a template hands to the format filter or to a role marker.
// A namespace can hold itself, and a few lines can put a list into itself twice, forty times over.
const (
	maxExportDepth = 1_000
	maxExportSize  = 64 << 20 // about the bytes of its text
	maxIndent      = 16
)

var errExportLimit = fmt.Errorf("the value is past the limit of %d MiB or of %d levels", maxExportSize>>20, maxExportDepth)

var filters = map[string]jinja.FilterFunc{"format": formatFilter}

// formatFilter is value|format(type="json"), or "yaml" or "toon".
func formatFilter(operand jinja.Value, args jinja.Args) (jinja.Value, error) {
	name, ok := args.Keywords.Get("type")
	if !ok {
		name, ok = args.Keywords.Get("format")
	}
	if !ok || len(args.Positional) > 0 {
		return jinja.Value{}, errors.New(`format takes a keyword: type="json", type="yaml" or type="toon"`)
	}
	data, err := (&exporter{forModel: true}).export(operand, 0)
	if err != nil {
		return jinja.Value{}, err
	}
	switch strings.ToLower(name.String()) {
	case "json":
		return jinja.String(string(value.JSON(data))), nil
	case "yaml":
		return jinja.String(notation.YAML(data)), nil
	case "toon":
		options, err := toonOptions(args.Keywords)
		if err != nil {
			return jinja.Value{}, err
		}
		return jinja.String(notation.TOON(data, options)), nil
	}
	return jinja.Value{}, fmt.Errorf(`format knows "json", "yaml" and "toon", not %q`, name)
}

func toonOptions(keywords *jinja.Map) (notation.TOONOptions, error) {
	options := notation.TOONOptions{Indent: 2, Delimiter: ","}
	indent, _ := keywords.Get("indent")
	if n, isInt := indent.AsInt(); n > maxIndent {
		return options, fmt.Errorf("indent is larger than the limit of %d", maxIndent)
	} else if isInt && n >= 0 {
		options.Indent = int(n)
	}
	if name, ok := keywords.Get("delimiter"); ok {
		if options.Delimiter = map[string]string{"comma": ",", "tab": "\t", "pipe": "|"}[name.String()]; options.Delimiter == "" {
			return options, fmt.Errorf(`delimiter must be "comma", "tab" or "pipe", not %q`, name)
		}
	}
	if marker, ok := keywords.Get("length_marker"); ok {
		if options.LengthMarker = marker.String(); utf8.RuneCountInString(options.LengthMarker) != 1 {
			return options, fmt.Errorf("length_marker must be one character, not %q", marker)
		}
	}
	return options, nil
}

// An exporter turns a template's value into JSON data.
type exporter struct {
	// forModel gives the data of the format filter: with aliases, 2.0 as 2,
	// and an empty map, a range or a slice as the string that it prints as.
	forModel bool
	size     int
}

func (e *exporter) export(v jinja.Value, depth int) (value.Value, error) {
	if e.size += 8 + 2*depth; e.size > maxExportSize || depth > maxExportDepth {
		return nil, errExportLimit
	}
	switch v.Kind() {
	case jinja.UndefinedKind, jinja.NoneKind:
		return value.Null{}, nil
	case jinja.BoolKind:
		return value.Bool(v.Truth()), nil
	case jinja.IntKind, jinja.FloatKind:
		return e.number(v)
	case jinja.ListKind:
		if e.forModel && v.IsLazy() {
			break
		}
		list := make(value.List, len(v.Items()))
		for i, item := range v.Items() {
			var err error
			if list[i], err = e.export(item, depth+1); err != nil {
				return nil, err
			}
		}
		return list, nil
	case jinja.MapKind:
		return e.entries(v.Map(), depth)
	case jinja.EnumKind, jinja.ObjectKind:
		if !e.forModel {
			return &value.Map{}, nil
		}
	}
	text := v.String()
	if e.size += len(text) + strings.Count(text, "\n")*2*depth; e.size > maxExportSize {
		return nil, errExportLimit
	}
	return value.String(text), nil
}

func (e *exporter) number(v jinja.Value) (value.Value, error) {
	if n, isWhole := v.AsInt(); isWhole && (e.forModel || v.Kind() == jinja.IntKind) {
		return value.Int(n), nil
	}
	f, _ := v.AsFloat()
	if e.forModel && (math.IsInf(f, 0) || math.IsNaN(f)) {
		return nil, fmt.Errorf("format cannot write the number %s", v)
	}
	return value.Float(f), nil
}

func (e *exporter) entries(m *jinja.Map, depth int) (value.Value, error) {
	entries := m.All()
	if e.forModel {
		if entries = m.Labelled(); m.Len() == 0 && !m.IsClass() {
			return value.String("{}"), nil
		}
	}
	exported := value.NewMap(m.Len())
	for key, item := range entries {
		e.size += len(key)
		data, err := e.export(item, depth+1)
		if err != nil {
			return nil, err
		}
		exported.Set(key, data)
	}
	return exported, nil
}
