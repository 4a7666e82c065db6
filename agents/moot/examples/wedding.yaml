# Errands before a wedding, with two cars. Then close the airport-venue road at 13:00.
question: Who fetches whom and what, so that we are all in the photos at 15:00?
format: plan
plan:
  start: 2027-06-05 11:00
  cap: 400
  people:
    - {name: Marta, at: venue}
    - {name: Idris, at: venue, arrives: "12:00"}
    - {name: Noor, at: airport, arrives: "11:45", drives: no}
    - {name: Felix, at: airport, arrives: "13:15", drives: no}
  travel:
    - {between: [airport, gift shop], takes: 45}
    - {between: [airport, tailor], takes: 30}
    - {between: [airport, venue], takes: 40}
    - {between: [gift shop, tailor], takes: 20}
    - {between: [gift shop, venue], takes: 25}
    - {between: [tailor, venue], takes: 15}
  tasks:
    - {name: Fetch Noor, takes: 5, along: Noor, at: airport, to: venue}
    - {name: Fetch Felix, takes: 5, along: Felix, at: airport, to: venue}
    # The tailor closes at 14:00, and the gift shop is open from 12:00 to 14:30.
    - {name: Collect the suits, takes: 15, at: tailor, deadline: "14:00", cost: 220, book: yes}
    - {name: Buy the gift, takes: 20, at: gift shop, earliest: "12:00", deadline: "14:30", cost: 90}
    - {name: Arrange the flowers, takes: 45, at: venue, cost: 60}
    - name: Get dressed
      takes: 20
      at: venue
      who: Marta
      along: [Idris, Noor, Felix]
      after: Collect the suits
    - name: Photos
      takes: 45
      starts: "15:00"
      at: venue
      who: Marta
      along: [Idris, Noor, Felix]
      after: [Get dressed, Buy the gift, Arrange the flowers]
