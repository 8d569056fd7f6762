package result

// A Call is one call of a BAML function, with all its attempts.
type Call struct {
	Function string `json:"function"`
	Client   string `json:"client"` // the one that answered or, if none did, was tried last
	Provider string `json:"provider"`
	Model    string `json:"model"`

	Prompt       []Message `json:"prompt,omitempty"`
	Reply        string    `json:"reply"`
	FinishReason string    `json:"finish_reason,omitempty"`

	Usage     *Usage    `json:"usage,omitempty"` // nil if the provider did not say
	Cost      *float64  `json:"cost,omitempty"`  // in dollars; nil if the price or the usage is unknown
	LatencyMS int64     `json:"latency_ms"`      // without waits for a rate limit
	WaitedMS  int64     `json:"waited_ms,omitempty"`
	Replayed  bool      `json:"replayed"`
	Attempts  []Attempt `json:"attempts,omitempty"`
}

// Answered reports whether a model replied. The call may be nil.
func (c *Call) Answered() bool {
	if c == nil {
		return false
	}
	return c.Replayed || c.Usage != nil || c.Reply != "" || len(c.Attempts) > 0 && c.Attempts[len(c.Attempts)-1].Error == ""
}

// A Message is a turn of a prompt.
type Message struct {
	Role  string `json:"role"`
	Parts []Part `json:"parts"`
}

// A Part is text or media.
type Part struct {
	Text  string `json:"text,omitempty"`
	Media *Media `json:"media,omitempty"`
}

// Media names what was sent. It holds content only for a small image that exists nowhere else.
type Media struct {
	Kind    string `json:"kind"`
	File    string `json:"file,omitempty"` // from the folder that holds baml_src
	URL     string `json:"url,omitempty"`
	DataURL string `json:"data_url,omitempty"`
}

// Usage counts tokens.
type Usage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

// An Attempt is one request of a call.
type Attempt struct {
	Client    string `json:"client"`
	Status    int    `json:"status,omitempty"` // HTTP; 0 if no response came
	Error     string `json:"error,omitempty"`  // "" if it was answered
	LatencyMS int64  `json:"latency_ms"`
}
