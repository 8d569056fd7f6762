package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

var (
	googleDialect = dialect{write: writeGemini, whole: readGoogle, event: readGoogleEvent, oneSystem: true}
	vertexDialect = dialect{write: writeGemini, whole: readVertex, event: readVertexEvent, oneSystem: true}
)

func (o *options) readGoogle() {
	o.dialect = &googleDialect
	o.readBase(o.take("base_url"), "https://generativelanguage.googleapis.com/v1beta")
	o.readHeaders("x-goog-api-key", "", "GOOGLE_API_KEY")
	o.defaultURLModes(fetchUnlessGoogle, value.Image)
	o.readStreaming()
	o.readModel(o.take("model"))
	o.path = "/models/" + o.Name + o.geminiVerb()
	o.readBody()
}

// readModel reads a model that is named in the URL.
func (o *options) readModel(model *syntax.Value) {
	if o.Name = o.text(model, content); o.Name == "" {
		o.fail("provider %s needs a model", o.Client.Provider)
	}
}

func (o *options) geminiVerb() string {
	if o.stream {
		return ":streamGenerateContent?alt=sse"
	}
	return ":generateContent"
}

func (o *options) readVertex() {
	o.headers = o.fields(o.takeBlock("headers"))
	o.query = o.fields(o.takeBlock("query_params"))
	o.defaultURLModes(fetchUnlessTyped, value.Image, value.Audio)
	o.readStreaming()
	o.readModel(o.take("model"))
	version := o.text(o.take("anthropic_version"), content)
	claude := version != "" || strings.HasPrefix(o.Name, "claude")
	publisher := "google"
	o.dialect, o.path = &vertexDialect, "/"+o.Name+o.geminiVerb()
	if claude {
		publisher, o.dialect, o.metadata = "anthropic", &anthropicDialect, nameList{}
		if o.path = "/" + o.Name + ":rawPredict"; o.stream {
			o.path = "/" + o.Name + ":streamRawPredict"
		}
	}
	o.readGoogleAccount()
	o.readVertexBase(publisher)
	o.readBody()
	if claude {
		o.options.Set("anthropic_version", value.String(cmp.Or(version, anthropicVersion)))
		setDefault(o.options, "max_tokens", defaultMaxTokens)
	}
}

func (o *options) readGoogleAccount() {
	given := cmp.Or(o.take("credentials"), o.takeOr("credentials_content", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS_CONTENT"))
	if slices.Contains(o.keys, "key") {
		return
	}
	o.Cloud = &Cloud{Package: "vertex"}
	if given == nil || o.view != Live {
		return
	}
	o.nameKey("credentials", given)
	credentials := o.text(given, content)
	if given.Kind == syntax.MapValue {
		credentials = string(value.JSON(o.convertBlock(given.Entries, "")))
	} else if strings.HasPrefix(credentials, `"`) && valid(credentials) {
		// Some tools export JSON as a JSON string.
		credentials = gjson.Parse(credentials).Str
	}
	// Whatever may be JSON, however damaged, must not be shown as a path that does not exist.
	if o.Cloud.CredentialsFile = credentials; strings.ContainsAny(credentials, "{\"\n") {
		o.Cloud.CredentialsFile, o.Cloud.Credentials = "", credentials
		o.Secrets = append(o.Secrets, GoogleSecrets(credentials)...)
	}
}

// GoogleSecrets returns the secrets in the JSON of Google credentials.
func GoogleSecrets(credentials string) []string {
	secrets := []string{credentials}
	for _, field := range gjson.GetMany(credentials, "private_key", "client_secret", "refresh_token") {
		secrets = append(secrets, field.Str)
	}
	return secrets
}

func (o *options) readVertexBase(publisher string) {
	base, region, project := o.take("base_url"), o.take("location"), o.takeOr("project_id", "GOOGLE_CLOUD_PROJECT")
	if base != nil {
		o.readBase(base, "")
		return
	}
	if region == nil {
		o.fail("provider vertex-ai needs a location or a base_url, so declare a client for it")
	}
	var projectID string
	if project != nil {
		// An unset project_id is no error: the credentials may name the project.
		if projectID = project.Text; project.Kind == syntax.EnvValue {
			projectID, _ = o.env(project.Text)
		}
	}
	if projectID == "" {
		if projectID, o.baseUnknown = unknownPlace, true; o.Cloud != nil {
			o.Cloud.NeedsPlace = true
		} else if o.view == Live {
			o.fail("an API key names no project; set project_id or GOOGLE_CLOUD_PROJECT")
		}
	}
	name, host := o.text(region, location), "aiplatform.googleapis.com"
	if name != "global" {
		host = name + "-" + host
	}
	o.base = fmt.Sprintf("https://%s/v1/projects/%s/locations/%s/publishers/%s/models", host, projectID, name, publisher)
}

func writeGemini(b *builder, body *value.Map, messages []prompt.Message) error {
	media := googleMedia
	if b.Client.Provider == "vertex-ai" {
		media = vertexMedia
	}
	system, rest, err := splitSystem(messages, "parts", func(message prompt.Message) (value.Value, error) {
		return b.parts(message.Parts, partWriter{bareText, media})
	})
	if system != nil {
		body.Set("system_instruction", entry("parts", system))
	}
	body.Set("contents", rest)
	return err
}

func googleMedia(a *attachment) (*value.Map, error) {
	if a.url == "" {
		return entry("inline_data", entry("mime_type", value.String(a.mediaType)).Set("data", a.data(""))), nil
	}
	file := entry("file_uri", a.url)
	if a.mediaType != "" {
		file.Set("mime_type", value.String(a.mediaType))
	}
	return entry("file_data", file), nil
}

func vertexMedia(a *attachment) (*value.Map, error) {
	if a.url == "" {
		return entry("inlineData", entry("data", a.data("")).Set("mimeType", value.String(a.mediaType))), nil
	}
	a.mediaType = cmp.Or(a.mediaType, map[value.MediaKind]string{value.PDF: "application/pdf", value.Video: "video/mp4"}[a.source.Kind])
	return entry("fileData", entry("fileUri", a.url).Set("mimeType", value.String(a.mediaType))), a.needType()
}

// readCandidate reads all of a reply or a chunk but its text, and returns the parts of the first candidate.
// Beside candidates, BAML requires the path needs, unless that is "", and ratingNeeds of each safety rating.
func (r *reading) readCandidate(reply object, needs string, ratingNeeds ...string) ([]object, error) {
	if present(reply.Get("error")) {
		return nil, reported(reply)
	}
	candidates, feedback := reply.Get("candidates"), reply.Get("promptFeedback")
	switch reason := feedback.Get("blockReason"); {
	case !candidates.IsArray() && reason.Exists():
		return nil, fmt.Errorf("the provider blocked the prompt: %s", reason.Str)
	case !candidates.IsArray():
		return nil, unreadable("candidates")
	case present(feedback) && !reason.Exists():
		return nil, unreadable("promptFeedback.blockReason")
	case needs != "" && !present(reply.Get(needs)):
		return nil, unreadable(needs)
	}
	// Thoughts are billed as output.
	if usage := reply.Get("usageMetadata"); usage.Get("promptTokenCount").Exists() {
		output := usage.Get("candidatesTokenCount").Int() + usage.Get("thoughtsTokenCount").Int()
		r.Usage = &result.Usage{Input: usage.Get("promptTokenCount").Int(), Output: output}
	}
	candidate := candidates.Get("0")
	parts := candidate.Get("content.parts").Array()
	if slices.ContainsFunc(parts, func(part object) bool { return part.Get("text").Type != gjson.String }) {
		return nil, unreadable("text in one of its parts")
	}
	for _, rating := range candidate.Get("safetyRatings").ForEach {
		if err := checkRating(rating, ratingNeeds); err != nil {
			return nil, err
		}
	}
	r.finish(candidate.Get("finishReason"))
	return parts, nil
}

// checkRating fails if a safety rating lacks one of needs, or has a word that BAML does not know.
func checkRating(rating object, needs []string) error {
	for _, field := range []struct {
		name  string
		known []string
	}{
		{"category", []string{
			"HARM_CATEGORY_UNSPECIFIED", "HARM_CATEGORY_HATE_SPEECH", "HARM_CATEGORY_DANGEROUS_CONTENT",
			"HARM_CATEGORY_HARASSMENT", "HARM_CATEGORY_SEXUALLY_EXPLICIT",
		}},
		{"probability", []string{"HARM_PROBABILITY_UNSPECIFIED", "NEGLIGIBLE", "LOW", "MEDIUM", "HIGH"}},
	} {
		word := rating.Get(field.name)
		if (present(word) || slices.Contains(needs, field.name)) && !slices.Contains(field.known, word.Str) {
			return unreadable(strings.TrimSpace("known " + field.name + " in its safety rating " + word.Str))
		}
	}
	return nil
}

func readGoogleEvent(r *reading, chunk object) error {
	parts, err := r.readCandidate(chunk, "usageMetadata", "category", "probability")
	for _, part := range parts {
		if !part.Get("thought").Bool() {
			r.text.WriteString(part.Get("text").Str)
		}
	}
	return err
}

func readVertexEvent(r *reading, chunk object) error {
	var needs string
	if present(chunk.Get("candidates.0.content")) {
		needs = "candidates.0.content.parts"
	}
	parts, err := r.readCandidate(chunk, needs)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Get("text").Str
	}
	r.keepFirst(texts)
	return err
}

func readGoogle(r *reading, reply object) error {
	return cmp.Or(readGoogleEvent(r, reply), r.needOneCandidate(reply, "content"))
}

func readVertex(r *reading, reply object) error {
	return cmp.Or(readVertexEvent(r, reply), r.needOneCandidate(reply, "content.parts.0"))
}

// needOneCandidate fails unless the reply has one candidate, with something at path.
func (r *reading) needOneCandidate(reply object, path string) error {
	candidates := reply.Get("candidates").Array()
	if len(candidates) != 1 {
		return fmt.Errorf("the reply has %d candidates, and BAML needs exactly one", len(candidates))
	}
	if !present(candidates[0].Get(path)) {
		return r.noText()
	}
	return nil
}
