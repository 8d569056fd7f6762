// A judge: the assertions of other tests call it.
function IsPolite(text: string) -> bool {
  client Local
  prompt #"
    {{ _.role("system") }}
    Is this message from a shop to its customer polite? Answer true or false.

    {{ Example("Thank you for your patience. We will look into it today.", "true") }}
    {{ Example("That is your own fault. Do not bother us again.", "false") }}
    {{ Example("Are you blind? It is on the website.", "false") }}
    {{ Example("We are sorry, but this item is sold out.", "true") }}

    {{ _.role("user") }}
    {{ text }}
  "#
}

// A judge that always agrees proves nothing, so it is tested both ways.
test Courteous {
  functions [IsPolite]
  args {
    text "We apologize for the mistake, and will gladly send a new one."
  }
  @@assert({{ this }})
}

test Rude {
  functions [IsPolite]
  args {
    text "Stop whining and read the manual. It is not our problem."
  }
  @@assert({{ not this }})
}
