package differential

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

var prompts = flag.Int("prompts", 2000, "how many random prompts to compare")

const promptsPerSchema = 10

// chatSource declares a client whose requests show each part of a message with its metadata. Nothing is sent to it.
const chatSource = `client<llm> Chat {
  provider openai
  options {
    base_url "http://localhost:1/v1"
    api_key "k"
    model "m"
    default_role "user"
    allowed_roles ["system", "user", "assistant", "critic"]
    remap_roles { critic "assistant" }
    allowed_role_metadata "all"
  }
}
`

var chatClient = prompt.Client{
	Name: "Chat", Provider: "openai", DefaultRole: "user",
	AllowedRoles: []string{"system", "user", "assistant", "critic"},
	RemapRoles:   map[string]string{"critic": "assistant"},
	Options:      value.NewMap(1).Set("model", value.String("m")),
}

// checks finds what BAML refuses in the type of a parameter.
var checks = regexp.MustCompile(`@?@check\(c\d+, \{\{ .*? \}\}\)`)

func TestPrompts(t *testing.T) {
	baml := startBAML(t)
	var count tally
	for n := 0; count.compared < *prompts; n++ {
		r := newRandom(n)
		schema := newSchema(r)
		declareDescribed(schema)
		functions := make([]string, promptsPerSchema)
		// Either the parameters have random types, or the types keep their checks.
		types, params := schema.String(), func() string { return "x: map<string, string[]>, y: Size[]" }
		if !oneIn(r, 4) {
			types = checks.ReplaceAllString(types, "")
			params = func() string {
				return checks.ReplaceAllString("x: "+schema.randomType()+", y: "+schema.randomType(), "")
			}
		}
		for i := range functions {
			functions[i] = randomFunction(schema, fmt.Sprint("F", i), params())
		}
		source := chatSource + templateStrings + types + strings.Join(functions, "")
		if baml.load(source) != nil {
			continue
		}
		p, err := loadOurs(source)
		if err != nil {
			t.Errorf("only BAML loads schema %d: %v\n%s", n, err, source)
			continue
		}
		count.schemas++
		for i, text := range functions {
			function := p.Functions[fmt.Sprint("F", i)]
			args, got, err := ourMessages(p, function, randomArguments(r, p.Schema, function))
			want, wantErr := baml.request(function.Name, args)
			if body, ok := want.(*value.Map); ok {
				want, _ = body.Get("messages")
			}
			if ours, theirs := (outcome{got, err}), (outcome{want, wantErr}); count.differ(ours, theirs) {
				t.Errorf("schema %d:\n%s%sargs:     %s\nBAML:     %s\nbamltest: %s",
					n, types, text, value.JSON(args), theirs, ours)
			}
		}
	}
	count.log(t, "prompts")
}

// ourMessages returns the messages as OpenAI takes them, and the arguments to ask BAML with. Those are the coerced
// ones if there are any: a test block makes text of a number where a string will do, and an application does not.
func ourMessages(p *project.Project, function *project.Function, given *value.Map) (args *value.Map, messages value.List, err error) {
	in := prompt.Input{Project: p, Function: function, Schema: p.Schema, Overrides: given}
	if args, err = prompt.Arguments(in); err != nil {
		return given, nil, err
	}
	rendered, err := prompt.Render(in, args, chatClient)
	for _, message := range rendered {
		var parts value.List
		for _, part := range message.Parts {
			parts = append(parts, openAIPart(part))
		}
		messages = append(messages, value.NewMap(2).Set("role", value.String(message.Role)).Set("content", parts))
	}
	return args, messages, err
}

func openAIPart(part prompt.Part) *value.Map {
	kind, content := "text", value.Value(value.String(part.Text))
	if part.Media != nil {
		kind, content = "image_url", value.NewMap(1).Set("url", value.String(part.Media.URL))
	}
	entries := value.NewMap(2).Set("type", value.String(kind)).Set(kind, content)
	for key, item := range part.Metadata.All() {
		entries.Set(key, item)
	}
	return entries
}
