package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

type renderCmd struct {
	Source
	Filter
	Format string   `name:"format" short:"f" enum:"prompt,json,curl" default:"prompt" placeholder:"FORMAT" help:"prompt (default), json or curl."`
	Client []string `name:"client" placeholder:"NAME" help:"Render for this client: a declared one or provider/model."`
	Row    []string `name:"row" sep:"none" placeholder:"ID" help:"Only these dataset rows."`
}

func (*renderCmd) Help() string {
	return `It needs no key, and masks those that are set.

Examples:
  bamltest render -i ExtractResume::Basic
  bamltest render -i ExtractResume::Basic --format curl`
}

func (cmd *renderCmd) Run(a *app) error {
	session, err := a.session(cmd.Source, cmd.Filter)
	if err != nil {
		return err
	}
	tests, err := a.selected(session)
	if err != nil {
		return err
	}
	cases := session.Cases(tests...)
	if len(cases) == 0 {
		a.exit = result.ExitNoTests
		say(a.stderr, "No test is selected.")
	}
	for _, c := range cases {
		request, prompt, err := session.Preview(context.Background(), c)
		if err != nil {
			a.exit = result.ExitFailed
			say(a.stderr, fmt.Sprintf("%s: %v", c.ID, err))
			continue
		}
		if len(cases) > 1 && cmd.Format != "json" {
			say(a.stdout, "# "+text.Line(c.ID.String()))
		}
		switch cmd.Format {
		case "json":
			_, err = a.stdout.Write(requestJSON(c.ID, request))
		case "curl":
			_, err = fmt.Fprintln(a.stdout, curl(request))
		default:
			say(a.stdout, promptText(prompt))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func promptText(messages []result.Message) string {
	var b strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&b, "[%s]\n", message.Role)
		for _, part := range message.Parts {
			if m := part.Media; m != nil {
				part.Text = fmt.Sprintf("<%s %s>", m.Kind, cmp.Or(m.File, m.URL, "given as base64"))
			}
			b.WriteString(part.Text + "\n")
		}
		b.WriteString("\n")
	}
	return b.String()
}

func requestJSON(id result.ID, request *llm.Preview) []byte {
	headers := &value.Map{}
	for _, header := range request.Headers {
		headers.Set(header[0], value.String(header[1]))
	}
	document := value.NewMap(6).Set("test", value.String(id.String())).Set("client", value.String(request.Client)).
		Set("method", value.String(request.Method)).Set("url", value.String(request.URL)).Set("headers", headers).Set("body", request.Body)
	return append(indented(document), '\n')
}

func indented(v value.Value) []byte {
	var b bytes.Buffer
	_ = json.Indent(&b, value.JSON(v), "", "  ") // value.JSON is valid
	return b.Bytes()
}

func curl(request *llm.Preview) string {
	lines := []string{fmt.Sprintf("curl -X %s %s", request.Method, text.ShellWord(text.Line(request.URL)))}
	add := func(option, argument string) { lines = append(lines, option+" "+text.ShellWord(argument)) }
	for _, header := range request.Headers {
		// curl writes a form's content type itself, with the boundary.
		if !request.Form || !strings.EqualFold(header[0], "content-type") {
			add("-H", text.Line(header[0]+": "+header[1]))
		}
	}
	fields, _ := request.Body.(*value.Map)
	if !request.Form {
		fields = nil
		add("--data-raw", string(indented(request.Body)))
	}
	for name, field := range fields.All() {
		if plain, isText := field.(value.String); isText {
			add("--form-string", text.Block("", name+"="+string(plain)))
		} else {
			add("-F", name+"=@AUDIO_FILE")
		}
	}
	return strings.Join(lines, " \\\n  ")
}
