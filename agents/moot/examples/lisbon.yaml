# A family trip on sample offers. Their prices are made up, and so are the airline and the hotels.
format: trip
question: A week in Lisbon for a family of four, for at most €4,000
trip:
  from: Berlin
  to: Lisbon
  start: 2027-05-03
  end: 2027-05-09
  travellers: 4
  children: [7, 10]
  cap: 4000
  currency: EUR
  priority: experience
  pace: relaxed
  offers: lisbon.csv
  sample: true
