# All of this is made up.
format: 1
release: {system: made-up-groups, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up-repeats, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {rule: When unsure.}
    rows:
      path: answers.csv
      slices: [topic]
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 12%}
    - {metric: coverage, at_least: 70%}
  classes:
    kind: classes
    dataset: {name: made-up-turns, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {rule: When unsure.}
    classes: [urgent, routine]
    positive_class: urgent
    sent_to_people: none
    rows: {path: classes.csv}
    costs: {unit: minutes, false_positive: 5, false_negative: 100, escalation: 6}
    no_slices: The made-up requests are all alike.
    gates:
    - {metric: recall, at_least: 70%}
    - {metric: precision, at_least: 80%}
    - {metric: f1, at_least: 75%}
    - {metric: coverage, at_least: 70%}
queue: {route: unresolved, owner: Made-up desk, fallback: An apology.}
