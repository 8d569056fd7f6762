package project

import (
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/syntax"
)

// generators checks the generator blocks. Tests do not use them, but a bad one stops baml-cli.
func (c *checker) generators(blocks []*syntax.Block) {
	names := c.newScope(nil)
	var first *syntax.Value
	for _, b := range blocks {
		if names.declare(syntax.Generator, b.Name); b.Broken {
			continue
		}
		switch version := c.generator(b); {
		case version == nil:
		case first == nil:
			first = version
		case release(version.Text) != release(first.Text):
			c.warnf(version.Span, "no baml-cli can generate for both version %s and version %s, at %s", version.Text, first.Text, first.Span)
		}
	}
}

// generator returns the version that the generator asks for, or nil.
func (c *checker) generator(b *syntax.Block) *syntax.Value {
	entries := c.keysOf(b, "output_type", "output_dir", "version", "default_client_mode", "on_generate", "project", "client_package_name", "module_format")
	for _, key := range []string{"output_dir", "on_generate", "client_package_name"} {
		c.isSetting(key, entries.get(key))
	}
	c.isOneOf("default_client_mode", entries.get("default_client_mode"), "sync", "async")
	c.isOneOf("module_format", entries.get("module_format"), "cjs", "esm")
	if output := c.require(b, "output_type"); c.isOneOf("output_type", output, "go", "python/pydantic", "python/pydantic/v1",
		"typescript", "typescript/react", "ruby/sorbet", "rust", "rest/openapi", "boundary-cloud") {
		switch output.Text {
		case "go":
			c.require(b, "client_package_name")
		case "boundary-cloud":
			c.require(b, "project")
		case "python/pydantic":
			c.python = true
		}
	}
	version := entries.get("version")
	if !c.is(syntax.StringValue, "version", version) {
		return nil
	}
	if release(version.Text) == "" {
		c.errorf(version.Span, `%q is not a version such as "0.226.2"`, version.Text)
		return nil
	}
	return version
}

// release returns the major and minor numbers of a semantic version, which baml-cli's must equal, or "" if it is none.
func release(version string) string {
	if i := strings.IndexAny(version, "-+"); i >= 0 && i < len(version)-1 {
		version = version[:i]
	}
	parts := strings.Split(version, ".")
	for _, part := range parts {
		if n, err := strconv.ParseUint(part, 10, 64); err != nil || strconv.FormatUint(n, 10) != part || len(parts) != 3 {
			return ""
		}
	}
	return parts[0] + "." + parts[1]
}
