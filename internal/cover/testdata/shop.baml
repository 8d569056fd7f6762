enum Size {
  Small
  Large
  Retired @skip
}

enum OnlyAnArgument {
  Unused
}

type Tree = int | Tree[] | map<string, Tree>

type Cents = int
type Word = "free" | "later"

class Order {
  size Size
  note string?
  code string | "none"
  amounts int[] | string[]
  stock map<Size, int>
  score int | bool @check(any, {{ true }})
  tree Tree
  cents Cents | Word?
  tip Cents?
  rank ((int | bool) @check(set, {{ true }})) | (float | string)[]
  hidden string? @skip
}

template_string Items(items: string[]) #"
  {% for item in items %}
    {{ item }}
  {% else %}
    nothing
  {% endfor %}
"#

function Take(items: string[], mode: OnlyAnArgument?) -> Order {
  client "openai/gpt-4o"
  prompt #"
    {% if mode %}
      In a hurry.
    {% endif %}
    {{ Items(items) }}
  "#
}

function Untested() -> "yes" | "no" {
  client "openai/gpt-4o"
  prompt #"Well?"#
}
