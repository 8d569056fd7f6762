package provider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

var transcriptionsDialect = dialect{write: writeTranscription, whole: readTranscript, event: readTranscriptEvent}

// settleTranscriptions keeps the options that BAML makes fields of the form.
func (o *options) settleTranscriptions() {
	o.dialect, o.path = &transcriptionsDialect, "/audio/transcriptions"
	o.stream = o.stream && o.Name != "whisper-1"
	o.Client.Options, o.options = o.options, &value.Map{}
	for _, name := range []string{"model", "prompt", "language", "response_format", "temperature"} {
		option, given := o.Client.Options.Get(name)
		switch option.(type) {
		case value.Int, value.Float:
			if name == "temperature" {
				option = value.String(value.JSON(option))
			}
		}
		if _, ok := option.(value.String); ok {
			o.options.Set(name, option)
		} else if given {
			o.fail("its option %s must be a string", name)
		}
	}
	if o.Name == "" {
		o.fail("provider openai-transcriptions needs a model")
	}
	if has(o.Client.Options, "stream") {
		o.fail("a transcription takes no stream option; use supports_streaming")
	}
	if format, given := get[value.String](o.options, "response_format"); given && format != "json" && format != "verbose_json" {
		o.fail(`its response_format must be "json" or "verbose_json", not %q`, string(format))
	}
}

func writeTranscription(b *builder, form *value.Map, messages []prompt.Message) error {
	var texts []string
	var clips []*value.Media
	for _, message := range messages {
		for _, part := range message.Parts {
			if part.Media != nil {
				clips = append(clips, part.Media)
			} else if part.Text != "" {
				texts = append(texts, part.Text)
			}
		}
	}
	if len(clips) != 1 || clips[0].Kind != value.Audio {
		return errors.New("the prompt of a transcription must have exactly one audio clip, and no other media")
	}
	if len(texts) > 0 {
		if has(form, "prompt") {
			return errors.New("both the function's prompt and the client's prompt option have text; keep one")
		}
		form.Set("prompt", value.String(strings.Join(texts, "\n")))
	}
	if b.stream {
		form.Set("stream", value.String("true"))
	}
	clip, err := b.attach(clips[0])
	if err != nil {
		return err
	}
	if clip.url != "" {
		return errors.New(`a transcription takes no audio by URL; set media_url_handler's audio to "send_base64"`)
	}
	file := entry("filename", clipName(clip.mediaType)).Set("content_type", value.String(clip.mediaType))
	if b.clip = clip.content; b.view != Live {
		file.Set("base64", clip.data(""))
	}
	form.Set("file", file)
	return nil
}

// clipName returns a name whose extension tells the provider the format.
func clipName(mediaType string) value.String {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	format := strings.TrimSpace(mediaType[strings.IndexByte(mediaType, '/')+1:])
	extensions := map[string]string{"mpeg": "mp3", "x-wav": "wav", "wave": "wav", "vnd.wave": "wav", "mp4": "m4a", "x-m4a": "m4a", "x-flac": "flac"}
	return value.String("audio." + cmp.Or(extensions[format], format))
}

// encodeForm returns the body of fields that are strings, but for the last, which names the file.
func encodeForm(fields *value.Map, clip []byte) *Body {
	var text bytes.Buffer // writing to it cannot fail
	form := multipart.NewWriter(&text)
	for name, field := range fields.All() {
		switch field := field.(type) {
		case value.String:
			_ = form.WriteField(name, string(field))
		case *value.Map:
			filename, _ := get[value.String](field, "filename")
			mediaType, _ := get[value.String](field, "content_type")
			_, _ = form.CreatePart(textproto.MIMEHeader{
				"Content-Disposition": {fmt.Sprintf("form-data; name=%q; filename=%q", name, string(filename))},
				"Content-Type":        {strings.Join(strings.Fields(string(mediaType)), " ")},
			})
		}
	}
	head := text.Len()
	_ = form.Close()
	pieces := []piece{{bytes: text.Bytes()[:head]}, {bytes: clip}, {bytes: text.Bytes()[head:]}}
	return &Body{ContentType: form.FormDataContentType(), pieces: pieces}
}

func readTranscript(r *reading, reply object) error {
	text := reply.Get("text")
	if text.Type != gjson.String {
		return unreadable("text")
	}
	r.text.Reset()
	r.text.WriteString(text.Str)
	r.FinishReason = "stop"
	r.readOpenAIUsage(reply.Get("usage"))
	r.end()
	return nil
}

func readTranscriptEvent(r *reading, event object) error {
	switch event.Get("type").Str {
	case "transcript.text.delta":
		r.text.WriteString(event.Get("delta").Str)
	case "transcript.text.done":
		return readTranscript(r, event)
	case "error":
		return reported(event)
	case "":
		return untyped(event)
	}
	return nil
}
