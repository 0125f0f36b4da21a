# All of this is made up.
format: 1
release: {system: made-up-wrong-figure, version: '1.0', purpose: A made-up sample of format 1. No real system was tested.,
  owner: Made-up team}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up-questions, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {rule: When unsure.}
    counts:
      coverage: {eligible: 2000, answered: 1500}
      label_completion: {labelled: 1490, unlabelled: 10}
      wrong: 21
    no_slices: The made-up requests are all alike.
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 3%}
    - {metric: coverage, at_least: 70%}
queue: {route: unresolved, owner: Made-up desk, fallback: An apology.}
