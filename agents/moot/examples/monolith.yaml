# Two seats with sides, on whatever models are set up.
question: Should a team of eight engineers split its monolith into microservices this year?
options: [split it this year, wait a year, keep the monolith]
seats:
  - {name: Ada, stance: for, expertise: platform engineering}
  - {name: Ben, stance: against, expertise: running small product teams}
