# A dinner with guests to fetch. Then try a delay: at 10:00, Omar's flight slips to 16:00.
question: How do we get everyone home and the food ready for dinner at 18:00?
format: plan
plan:
  start: 2027-11-25 09:00
  cap: 250
  people:
    - {name: Hana, at: home}
    - {name: Omar, at: airport, arrives: "13:00"}
    - {name: Lena, at: airport, arrives: "14:30", drives: no}
    - {name: Theo, at: home, arrives: "15:00"}
    - {name: Grandma, at: Grandma's, drives: no}
  travel:
    - {between: [home, airport], takes: 60}
    - {between: [airport, Grandma's], takes: 60}
    - {between: [home, Grandma's], takes: 30}
  tasks:
    - {name: Stuff the turkey, takes: 45, who: Hana, at: home, cost: 70}
    # Passive: Hana must stay home while the oven is on, but can cook meanwhile.
    - name: Roast the turkey
      takes: 4h
      who: Hana
      at: home
      after: Stuff the turkey
      earliest: "13:00"
      passive: yes
    - {name: Cook the sides, takes: 2h, who: [Hana, Theo], at: home, earliest: "14:00", cost: 45}
    - {name: Rent a car, takes: 30, who: Omar, at: airport, cost: 85, book: yes}
    - {name: Fetch Lena, along: Lena, at: airport, to: home}
    - {name: Fetch Grandma, takes: 10, along: Grandma, at: Grandma's, to: home, earliest: "14:00"}
    - {name: Lay the table, takes: 20, at: home, earliest: "16:00"}
    - name: Dinner
      takes: 2h
      starts: "18:00"
      at: home
      who: Hana
      along: [Omar, Lena, Theo, Grandma]
      after: [Roast the turkey, Cook the sides, Lay the table, Rent a car]
