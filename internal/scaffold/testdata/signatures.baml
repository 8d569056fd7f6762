enum Color {
  Old @skip
  Red @alias("red")
}

enum Tag {
  @@dynamic
}

class Person {
  name string @alias("full name")
  age int?
  boss Person?
  reports Person[]
  homes map<string, Address>
  cache string? @skip
}

class Address {
  lines string[][]
  photo image?
}

class Sum {
  left Sum | float
  right Sum | Nothing
}

class Nothing {
}

type Data = Data[] | map<string, Data> | bool

function Scalars(a: string, b: int, c: float, d: bool, e: "say \"hi\"" | "x", f: 7, g: null | string, h: false) -> Color {
  client "openai/gpt-4o"
  prompt #"hi"#
}

function Nested(people: Person[], counts: map<Color, int>, picks: map<"a b" | "c", Color[]>) -> Person {
  client "openai/gpt-4o"
  prompt #"hi"#
}

function Recursive(sum: Sum, json: Data) -> int[] {
  client "openai/gpt-4o"
  prompt #"hi"#
}

function Media(a: image, b: audio, c: pdf, d: video[]) -> bool {
  client "openai/gpt-4o"
  prompt #"hi"#
}

function Dynamic(tag: Tag, more: Tag[]) -> float {
  client "openai/gpt-4o"
  prompt #"hi"#
}

function None() -> string {
  client "openai/gpt-4o"
  prompt #"hi"#
}

test Example {
  functions [None]
  args {}
}
