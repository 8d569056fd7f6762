package engine

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/value"
)

// mask hides the secrets in use wherever a sample holds free text.
func (s *Session) mask(sample *result.Sample) {
	s.maskText(&sample.Message, &sample.Cause)
	sample.Value = s.maskJSON(sample.Value)
	for i := range sample.Notes {
		s.maskText(&sample.Notes[i])
	}
	for i := range sample.Assertions {
		a := &sample.Assertions[i]
		s.maskText(&a.Expression, &a.Error)
		for j := range a.Operands {
			s.maskText(&a.Operands[j].Expression, &a.Operands[j].Value)
		}
		if a.Label != nil {
			s.maskText(&a.Label.Expected)
		}
	}
	if sample.Call != nil {
		s.maskCall(sample.Call)
	}
	for _, call := range sample.Judges {
		s.maskCall(call)
	}
}

func (s *Session) maskCall(call *result.Call) {
	s.maskText(&call.Reply, &call.FinishReason)
	for _, message := range call.Prompt {
		for i := range message.Parts {
			part := &message.Parts[i]
			if s.maskText(&part.Text); part.Media != nil {
				s.maskText(&part.Media.URL)
			}
		}
	}
	for i := range call.Attempts {
		s.maskText(&call.Attempts[i].Error)
	}
}

func (s *Session) maskText(texts ...*string) {
	for _, text := range texts {
		*text = s.secrets.Mask(*text)
	}
}

// Mask hides the secrets in use in text.
func (s *Session) Mask(text string) string { return s.secrets.Mask(text) }

func (s *Session) maskError(err error) error { return errors.New(s.secrets.Mask(err.Error())) }

// maskJSON masks string by string, so that the document stays JSON.
func (s *Session) maskJSON(document json.RawMessage) json.RawMessage {
	text := string(document)
	if s.secrets.Mask(text) == text && !strings.Contains(text, `"url":"`) {
		return document
	}
	v, err := value.ParseJSON(text)
	if err != nil {
		return value.JSON(value.String(s.secrets.Mask(text)))
	}
	return value.JSON(s.maskValue(v))
}

func (s *Session) maskValue(v value.Value) value.Value {
	return value.Rewrite(v, func(v value.Value) value.Value {
		switch v := v.(type) {
		case value.String:
			return value.String(s.secrets.Mask(string(v)))
		case *value.Map:
			masked := value.NewMap(v.Len())
			for key, item := range v.All() {
				if url, ok := item.(value.String); ok && key == "url" && v.Len() == 1 {
					item = value.String(secret.MaskURL(string(url))) // media, which may be behind a signed URL
				}
				masked.Set(s.secrets.Mask(key), item)
			}
			return masked
		}
		return v
	})
}
