enum Grade {
  Junior @alias("jr")
  Senior
}

class Job {
  company string
  years float
}

class Address {
  city string
  zip string?
}

class Search {
  query string
}

class Reply {
  message string
}

class Resume {
  name string @alias("full_name")
  email string?
  age int @check(adult, {{ this >= 18 }})
  grade Grade
  goal Grade?
  hired bool
  code string
  skills string[]
  jobs Job[]
  address Address?
  scores map<string, int>
  action Search | Reply
}

class Opinion {
  polite bool
  reason string
}

function Extract(input: string, hint: string?) -> Resume {
  client "openai/gpt-4o"
  prompt #"{{ input }}"#
}

function Judge(text: string, strict: bool?) -> Opinion {
  client "openai/gpt-4o"
  prompt #"{{ text }}"#
}
