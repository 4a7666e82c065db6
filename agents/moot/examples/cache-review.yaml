format: review
question: Will this cache do what the design claims?
document: cache.md
rubric: design
rounds: 1
