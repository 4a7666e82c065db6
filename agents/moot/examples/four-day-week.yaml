# Three seats with their own positions, a token cap, and a stop after each round.
question: Should our 30-person design agency move to a four-day week at full pay?
seats:
  - {name: People, stance: It will keep our best staff., expertise: hiring and retention}
  - {name: Finance, stance: We cannot afford fewer billable hours., expertise: agency finance}
  - {name: Clients, stance: neutral, expertise: account management}
rounds: 3
pace: round
budget: {tokens: 100000}
