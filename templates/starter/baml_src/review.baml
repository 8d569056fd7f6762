enum Sentiment {
  Positive
  Negative
  Mixed
}

class Review {
  sentiment Sentiment
  complaints string[] @description("a few words for each")
}

// A live call needs OPENAI_API_KEY, in the environment or in .env.
function ReadReview(text: string) -> Review {
  client "openai/gpt-4o-mini"
  prompt #"
    Read this product review.

    {{ ctx.output_format }}

    {{ _.role("user") }}
    {{ text }}
  "#
}

test HappyCustomer {
  functions [ReadReview]
  args {
    text "The kettle boils fast and looks lovely. I would buy it again."
  }
  @@assert({{ this.sentiment == "Positive" }})
  @@assert({{ this.complaints|length == 0 }})
}

test LeakingLid {
  functions [ReadReview]
  args {
    text "The lid leaked on the first day. A waste of money."
  }
  @@assert({{ this.sentiment == "Negative" }})
  @@assert({{ "lid" in this.complaints|join(" ")|lower }})
}
