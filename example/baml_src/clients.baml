// The model that record.sh serves. The name only labels the recordings: llama-server answers with the model it loaded.
client<llm> Local {
  provider openai-generic
  retry_policy Twice
  options {
    base_url "http://127.0.0.1:8471/v1"
    model "SmolLM2-1.7B-Instruct"
    temperature 0
    max_tokens 200
    // A whole reply comes with its token counts.
    supports_streaming false
    // A reply that was cut short must not reach a customer.
    finish_reason_allow_list ["stop"]
  }
}

retry_policy Twice {
  max_retries 2
}

// One worked example. A small model follows these better than it follows instructions.
template_string Example(email: string, answer: string) #"
  {{ _.role("user") }}
  {{ email }}
  {{ _.role("assistant") }}
  {{ answer }}
"#
