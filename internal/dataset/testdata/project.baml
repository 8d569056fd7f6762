enum Mood {
  Happy
  Sad
}

class Page {
  title string
  scan image?
}

function Rate(text: string, count: int, weight: float?, urgent: bool, mood: Mood, tags: string[], page: Page, photo: image, code: int | string, full_name: string?, size: "S" | 2) -> float {
  client "openai/gpt-4o"
  prompt #"{{ text }}"#
}

test Rows {
  functions [Rate]
  args { text "default" }
  @@assert({{ this == _.row.expected or _.row["Long Label"] == _.row.Note }})
}
