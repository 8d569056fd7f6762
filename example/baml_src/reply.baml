// Writes an answer for an agent to check and send.
function DraftReply(email: string, facts: string[]) -> string {
  client Local
  prompt #"
    {{ _.role("system") }}
    You answer the support emails of an online shop. Write one polite sentence, then copy every fact word for word.

    {{ _.role("user") }}
    Email: Where is my kettle?
    Fact: It ships on Monday.
    Fact: We waived the $6 postage.
    {{ _.role("assistant") }}
    We are sorry for the wait. It ships on Monday. We waived the $6 postage.

    {{ _.role("user") }}
    Email: You overcharged me, you thieves!
    Fact: We credited $15 to your account.
    {{ _.role("assistant") }}
    Thank you for telling us, and please accept our apologies. We credited $15 to your account.

    {{ _.role("user") }}
    Email: {{ email }}
    {% for fact in facts %}
    Fact: {{ fact }}
    {% endfor %}
  "#
}

test AngryCustomer {
  functions [DraftReply]
  args {
    email "Third time I am asking, you useless people. WHERE IS MY MONEY?"
    facts ["We refunded $48 today.", "It reaches the card in 5 days."]
  }
  @@assert({{ "$48" in this and "5 days" in this }})
  @@assert({{ IsPolite(text=this) }})
}

// Writes the line that stands for an email in the inbox's list.
function Summarize(email: string) -> string {
  client Local
  prompt #"
    {{ _.role("system") }}
    Write a subject line of at most eight words for each support email.

    {{ Example("Hi, I moved last week and my order is still going to the old flat. Can you redirect it?", "Redirect order to new address") }}

    {{ _.role("user") }}
    {{ email }}
  "#
}

// No assertion says what a good summary is. This test passes while the value is the one in baml_approvals.
test Rambling {
  functions [Summarize]
  args {
    email #"
      Good morning! I have shopped with you for years and always been happy. I bought a blender for my
      sister's birthday, and when she opened the box the lid was missing. Could you send her one?
    "#
  }
}
