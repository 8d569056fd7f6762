package engine

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/value"
)

// Mask hides the clients' secrets in text.
func (s *Session) Mask(text string) string { return s.credentials.Mask(text) }

// A masker hides the clients' secrets and those of one case's arguments.
// The latter are kept apart, or each row of a dataset would search for those of all the others.
type masker struct{ secrets *secret.Set }

func (s *Session) newMasker() masker { return masker{&secret.Set{Parent: &s.credentials}} }

// arguments is [prompt.Arguments], and learns their secrets: variables named like credentials, and signed media URLs.
func (m masker) arguments(in prompt.Input) (*value.Map, error) {
	env := in.Env
	in.Env = func(name string) (string, bool) {
		v, set := env(name)
		if secret.IsCredential(name) {
			m.secrets.Add(v)
		}
		return v, set
	}
	args, err := prompt.Arguments(in)
	value.Rewrite(args, func(v value.Value) value.Value {
		if media, ok := v.(*value.Media); ok {
			_, credentials := secret.SplitURL(media.URL)
			for _, credential := range credentials {
				m.secrets.Add(credential)
			}
		}
		return v
	})
	return args, err
}

// mask hides the secrets in use wherever a sample holds free text.
func (m masker) mask(sample *result.Sample) {
	m.maskText(&sample.Message, &sample.Cause)
	sample.Value = m.maskJSON(sample.Value)
	for i := range sample.Notes {
		m.maskText(&sample.Notes[i])
	}
	for i := range sample.Assertions {
		a := &sample.Assertions[i]
		m.maskText(&a.Expression, &a.Error)
		for j := range a.Operands {
			m.maskText(&a.Operands[j].Expression, &a.Operands[j].Value)
		}
		if a.Label != nil {
			m.maskText(&a.Label.Expected)
		}
	}
	if sample.Call != nil {
		m.maskCall(sample.Call)
	}
	for _, call := range sample.Judges {
		m.maskCall(call)
	}
}

func (m masker) maskCall(call *result.Call) {
	m.maskText(&call.Reply, &call.FinishReason)
	for _, message := range call.Prompt {
		for i := range message.Parts {
			part := &message.Parts[i]
			if m.maskText(&part.Text); part.Media != nil {
				m.maskText(&part.Media.URL)
			}
		}
	}
	for i := range call.Attempts {
		m.maskText(&call.Attempts[i].Error)
	}
}

func (m masker) maskText(texts ...*string) {
	for _, text := range texts {
		*text = m.secrets.Mask(*text)
	}
}

func (m masker) maskError(err error) error { return errors.New(m.secrets.Mask(err.Error())) }

// maskJSON masks string by string, so that the document stays JSON.
func (m masker) maskJSON(document json.RawMessage) json.RawMessage {
	text := string(document)
	if m.secrets.Mask(text) == text && !strings.Contains(text, `"url":"`) {
		return document
	}
	v, err := value.ParseJSON(text)
	if err != nil {
		return value.JSON(value.String(m.secrets.Mask(text)))
	}
	return value.JSON(m.maskValue(v))
}

func (m masker) maskValue(v value.Value) value.Value {
	return value.Rewrite(v, func(v value.Value) value.Value {
		switch v := v.(type) {
		case value.String:
			return value.String(m.secrets.Mask(string(v)))
		case *value.Map:
			masked := value.NewMap(v.Len())
			for key, item := range v.All() {
				if url, ok := item.(value.String); ok && key == "url" && v.Len() == 1 {
					item = value.String(secret.MaskURL(string(url))) // media, which may be behind a signed URL
				}
				masked.Set(m.secrets.Mask(key), item)
			}
			return masked
		}
		return v
	})
}
