# A manual seat: copy its prompt into any chat product, and paste the reply back.
question: Is it better to repay a 4% mortgage early, or to invest the money in an index fund?
options: [repay early, invest, do some of each]
seats:
  - {name: Ada, stance: neutral, expertise: personal finance}
  - {name: Guest, model: manual}
rounds: 2
contentiousness: 0.7
