class Ticket {
  customer string? @description("who signed the email")
  order_id string?
  items Item[]
  wants_refund bool
}

class Item {
  name string
  quantity int @assert(positive, {{ this > 0 }})
}

// Reads the facts that an agent would otherwise copy out of an email.
function ExtractTicket(email: string) -> Ticket {
  client Local
  prompt #"
    {{ _.role("system") }}
    Extract a ticket from each support email. Use null for what the email does not say.
    {{ ctx.output_format }}

    {{ Example(
      "The 3 towels in order A-1001 are torn. I want my money back. Ben Ode",
      '{"customer": "Ben Ode", "order_id": "A-1001", "items": [{"name": "towel", "quantity": 3}], "wants_refund": true}'
    ) }}
    {{ Example(
      "Do you ship to Norway?",
      '{"customer": null, "order_id": null, "items": [], "wants_refund": false}'
    ) }}

    {{ _.role("user") }}
    {{ email }}
  "#
}

test Refund {
  functions [ExtractTicket]
  args {
    email #"
      Hello,

      The 2 mugs in order A-4821 arrived cracked. Please refund them.

      Maria Santos
    "#
  }
  @@assert({{ this.customer == "Maria Santos" }})
  @@assert({{ this.order_id == "A-4821" }})
  @@assert({{ this.wants_refund }})
  @@assert({{ this.items|length == 1 and this.items[0].quantity == 2 }})
  @@check(singular_name, {{ this.items[0].name == "mug" }})
}

test SeveralItems {
  functions [ExtractTicket]
  args {
    email "When will order A-7730 ship? It is one lamp and four bulbs. Thanks, Tom Becker"
  }
  @@assert({{ this.order_id == "A-7730" }})
  @@assert({{ this.items|map(attribute="quantity")|list == [1, 4] }})
  @@assert({{ not this.wants_refund }})
}

// The model must not fill a gap with a guess, or with a value from the prompt's examples.
test NothingToExtract {
  functions [ExtractTicket]
  args {
    email "Is your phone line open on Sundays?"
  }
  @@assert({{ this.customer is none and this.order_id is none }})
  @@assert({{ this.items|length == 0 }})
}
