enum Mood {
  Happy
  Sad
}

class Inner {
  length int
  items bool

  @@check(short, {{ this.length < 9 }})
}

class Other {
  text string
}

class Answer {
  mood Mood
  name string
  summary string
  score float
  age int @check(adult, {{ this >= 18 }}) @check(old, {{ this > 99 }})
  boss string?
  tags string[]
  counts map<string, int>
  sizes map<string, int> @check(some, {{ this|length > 0 }})
  inner Inner
  either Other | map<string, int>
}

function Ask() -> Answer {
  client "openai/gpt-4o"
  prompt #"Answer."#
}

function Any() -> int | float | string {
  client "openai/gpt-4o"
  prompt #"Answer."#
}

test T {
  functions [Ask, Any]
  args {}
  // ASSERTIONS
}
