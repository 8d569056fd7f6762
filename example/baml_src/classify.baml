enum Queue {
  Billing @description("charges, invoices, refunds and prices")
  Shipping @description("deliveries, tracking and parcels")
  Account @description("passwords, signing in and personal details")
  Bug @description("the website or the app crashes or misbehaves")
}

// Picks the team that gets an email.
function Classify(email: string) -> Queue {
  client Local
  prompt #"
    {{ _.role("system") }}
    You sort the support emails of an online shop.
    {{ ctx.output_format }}

    {{ Example("Why is there a $9 fee on my card?", "Billing") }}
    {{ Example("The courier's status page has not changed all week.", "Shipping") }}
    {{ Example("I need to update the phone number in my profile.", "Account") }}
    {{ Example("The page freezes when I scroll down.", "Bug") }}

    {{ _.role("user") }}
    {{ email }}
  "#
}

test DoubleCharge {
  functions [Classify]
  args {
    email "You charged my card twice this month. Please refund one of the payments."
  }
  @@assert({{ this == "Billing" }})
}

// The email mentions a payment, but asks about the parcel.
test PaidButNotDelivered {
  functions [Classify]
  args {
    email "I paid two weeks ago and my parcel still has not arrived. Where is it?"
  }
  @@assert({{ this == "Shipping" }})
}

// Runs once for each row of Classify.Labelled.csv, whose emails and labels are model-written and model-labelled.
test Labelled {
  functions [Classify]
  args {
    email "replaced by each row"
  }
  @@assert({{ this == _.row.expected }})
}
