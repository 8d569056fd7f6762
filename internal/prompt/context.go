package prompt

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
)

// context returns ctx, and makes it the first time.
func (r *renderer) context() jinja.Value {
	if r.ctx == nil {
		r.ctx = jinja.NewMap(3).
			Set("client", jinja.DeferredMap(r.client.entries)).
			Set("tags", jinja.DeferredMap(tags)).
			Set("output_format", jinja.Host(formatObject{r}))
	}
	return r.ctx.Value()
}

func tags() *jinja.Map {
	return jinja.NewMap(2).Set("baml.runtime", jinja.String("0.226.2")).Set("baml.language", jinja.String("cli"))
}

// entries returns ctx.client.
func (c *Client) entries() *jinja.Map {
	allowed := make([]jinja.Value, len(c.AllowedRoles))
	for i, role := range c.AllowedRoles {
		allowed[i] = jinja.String(role)
	}
	remapped := jinja.NewMap(len(c.RemapRoles))
	for _, role := range slices.Sorted(maps.Keys(c.RemapRoles)) {
		remapped.Set(role, jinja.String(c.RemapRoles[role]))
	}
	return jinja.NewMap(6).
		Set("name", jinja.String(c.Name)).
		Set("provider", jinja.String(c.Provider)).
		Set("default_role", jinja.String(c.DefaultRole)).
		Set("allowed_roles", jinja.List(allowed)).
		Set("remap_role", remapped.Value()).
		Set("options", jinja.Plain(c.Options))
}

// A formatObject is ctx.output_format, which can be printed, or called with options.
type formatObject struct{ *renderer }

func (f formatObject) Attr(string) jinja.Value { return jinja.Value{} }

// Truth is false, whatever the text: to MiniJinja the object is an empty map.
func (f formatObject) Truth() bool { return false }

func (f formatObject) text(options formatOptions) (string, error) {
	return f.Cache.outputFormat(formatKey{f.Schema, f.Function.Result, options})
}

func (f formatObject) String() string {
	if f.printErr != nil {
		return ""
	}
	text, err := f.text(defaultFormat)
	f.printErr = err
	return text
}

func (f formatObject) Call(args jinja.Args) (jinja.Value, error) {
	if len(args.Positional) > 0 {
		return jinja.Value{}, errors.New(`ctx.output_format takes only keywords, such as prefix="..."`)
	}
	options := defaultFormat
	for name, v := range args.Keywords.All() {
		if err := options.set(name, v); err != nil {
			return jinja.Value{}, err
		}
	}
	text, err := f.text(options)
	return jinja.Safe(text), err
}

var formatKeywords = []string{
	"always_hoist_enums", "enum_value_prefix", "hoist_classes", "hoisted_class_prefix", "map_style",
	"or_splitter", "prefix", "quote_class_fields", "render_null_as",
}

func (o *formatOptions) set(name string, v jinja.Value) (err error) {
	text, isGiven := optionalText(v)
	switch name {
	case "prefix":
		o.prefix, o.hasPrefix, o.noPrefix = text, isGiven, !isGiven
	case "or_splitter":
		o.orSplitter = v.String()
	case "enum_value_prefix":
		o.enumValuePrefix = text
	case "hoisted_class_prefix":
		o.classPrefix = text
	case "render_null_as":
		if isGiven {
			o.null = text
		}
	case "always_hoist_enums":
		o.hoistEnums, err = boolKeyword(name, v)
	case "quote_class_fields":
		o.quoteFields, err = boolKeyword(name, v)
	case "map_style":
		if o.mapAsObject = text == "object"; text != "object" && text != "angle" {
			return fmt.Errorf(`map_style must be "angle" or "object", not %q`, v)
		}
	case "hoist_classes":
		return o.setHoistClasses(v)
	default:
		return fmt.Errorf("ctx.output_format has no option %q%s", name, diag.Suggest(name, slices.Values(formatKeywords)))
	}
	return err
}

func (o *formatOptions) setHoistClasses(v jinja.Value) error {
	switch {
	case v.Kind() == jinja.BoolKind:
		o.hoistAllClasses = v.Truth()
	case v.Kind() == jinja.ListKind:
		var names strings.Builder
		for _, name := range v.Items() {
			names.WriteString(name.String() + "\x00")
		}
		o.hoistClasses = names.String()
	case v.String() != "auto":
		return fmt.Errorf(`hoist_classes must be true, false, "auto" or a list of names, not %q`, v)
	}
	return nil
}

// optionalText takes any value for text but none and undefined, which is what the word null is in a prompt.
func optionalText(v jinja.Value) (text string, isGiven bool) {
	if v.Kind() == jinja.NoneKind || v.Kind() == jinja.UndefinedKind {
		return "", false
	}
	return v.String(), true
}

func boolKeyword(name string, v jinja.Value) (bool, error) {
	if v.Kind() != jinja.BoolKind {
		return false, fmt.Errorf("%s must be true or false, not %s", name, v.Kind())
	}
	return v.Truth(), nil
}
