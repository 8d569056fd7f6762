function Greet(name: string) -> string {
  client "openai/gpt-4o-mini"
  prompt #"Greet {{ name }}."#
}

test ByName {
  functions [Greet]
  args { name "Ada" }
  @@assert({{ "Ada" in this }})
}
