package prompt

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/value"
)

// A prompt renders to one text, in which markers stand for roles and media; that text is then cut into messages.
// So a marker survives set, macros and most filters. The markers are BAML's own, so that an argument which holds one
// splits the prompt as it would in production. But a media marker holds only the number of an argument:
// no text can make us read a file or fetch a URL.
const (
	roleFence  = "BAML_CHAT_ROLE_MAGIC_STRING_DELIMITER"
	roleStart  = ":baml-start-baml:"
	roleEnd    = ":baml-end-baml:"
	mediaFence = "BAML_MEDIA_MAGIC_STRING_DELIMITER"
	mediaStart = ":baml-start-media:"
	mediaEnd   = ":baml-end-media:"

	allowRepeat = "__baml_allow_dupe_role__"
)

// A rolesObject is _, which has role and its synonym chat.
type rolesObject struct{}

func (rolesObject) String() string { return `{"chat": <function chat>, "role": <function role>}` }

func (rolesObject) Attr(name string) jinja.Value {
	if name == "role" || name == "chat" {
		return jinja.Func(name, roleMarker)
	}
	return jinja.Value{}
}

func roleMarker(args jinja.Args) (jinja.Value, error) {
	var roles []string
	for _, v := range args.Positional {
		if role, isGiven := optionalText(v); isGiven {
			roles = append(roles, role)
		}
	}
	if v, ok := args.Keywords.Get("role"); ok {
		roles = append(roles, v.String())
	}
	if len(roles) != 1 || len(args.Positional) > 1 {
		return jinja.Value{}, errors.New(`_.role takes exactly one role, as in _.role("user")`)
	}
	settings := value.NewMap(2).Set("role", value.String(roles[0])).Set(allowRepeat, value.Bool(false))
	for name, v := range args.Keywords.All() {
		if name == "role" {
			continue
		}
		if _, err := boolKeyword(name, v); name == allowRepeat && err != nil {
			return jinja.Value{}, err
		}
		data, err := (&exporter{}).export(v, 0)
		if err != nil {
			return jinja.Value{}, err
		}
		settings.Set(name, data)
	}
	marker := append(make([]byte, 0, 192), roleFence+roleStart...)
	return jinja.String(string(append(value.AppendJSON(marker, settings), roleEnd+roleFence...))), nil
}

// A mediaObject is a media argument, by its place in renderer.media.
type mediaObject int

func (m mediaObject) Attr(string) jinja.Value { return jinja.Value{} }

// String quotes the number because BAML's marker holds JSON: a filter that escapes quotes breaks both alike.
func (m mediaObject) String() string {
	return mediaFence + mediaStart + `"` + strconv.Itoa(int(m)) + `"` + mediaEnd + mediaFence
}

// A turn is what the last role marker said.
type turn struct {
	role     string
	apart    bool // it is not merged into the message before it
	metadata *value.Map
}

// readTurn returns last if settings is not a JSON object: BAML skips such a marker.
func readTurn(settings string, last turn) turn {
	parsed, _ := value.ParseJSON(settings)
	entries, isMap := parsed.(*value.Map)
	if !isMap {
		return last
	}
	next := turn{role: last.role}
	for name, v := range entries.All() {
		switch {
		case name == "role":
			role, _ := v.(value.String)
			next.role = string(role)
		case name == allowRepeat:
			next.apart = v == value.Bool(true)
		case next.metadata == nil:
			next.metadata = value.NewMap(1).Set(name, v)
		default:
			next.metadata.Set(name, v)
		}
	}
	return next
}

func (r *renderer) messages(text string) ([]Message, error) {
	if !strings.Contains(text, roleFence) && !strings.Contains(text, mediaFence) {
		return []Message{{Role: r.client.DefaultRole, Parts: []Part{{Text: text}}}}, nil
	}
	var messages []Message
	current := turn{role: r.client.DefaultRole}
	for chunk := range strings.SplitSeq(text, roleFence) {
		if settings, isMarker := between(chunk, roleStart, roleEnd); isMarker {
			current = readTurn(settings, current)
			continue
		}
		parts, err := r.parts(chunk, current.metadata)
		if err != nil {
			return nil, err
		}
		if len(parts) == 0 {
			continue
		}
		role := r.client.sentRole(current.role)
		if last := len(messages) - 1; last >= 0 && messages[last].Role == role && !current.apart {
			messages[last].Parts = append(messages[last].Parts, parts...)
		} else {
			messages = append(messages, Message{Role: role, Parts: parts})
		}
	}
	return messages, nil
}

func (c *Client) sentRole(role string) string {
	if !slices.Contains(c.AllowedRoles, role) {
		role = c.DefaultRole
	}
	if remapped, ok := c.RemapRoles[role]; ok {
		return remapped
	}
	return role
}

func (r *renderer) parts(chunk string, metadata *value.Map) ([]Part, error) {
	var parts []Part
	for piece := range strings.SplitSeq(chunk, mediaFence) {
		if quoted, isMarker := between(piece, mediaStart, mediaEnd); isMarker {
			digits, _ := between(quoted, `"`, `"`)
			number, err := strconv.ParseUint(digits, 10, 31)
			if err != nil || int(number) >= len(r.media) {
				return nil, fmt.Errorf("the prompt of %s changes a media value with a filter; print it as it is", r.Function.Name)
			}
			parts = append(parts, Part{Media: r.media[number], Metadata: metadata})
		} else if text := strings.TrimSpace(piece); text != "" {
			parts = append(parts, Part{Text: text, Metadata: metadata})
		}
	}
	return parts, nil
}

func between(text, start, end string) (inside string, found bool) {
	if inside, found = strings.CutPrefix(text, start); found {
		inside, found = strings.CutSuffix(inside, end)
	}
	return inside, found
}
