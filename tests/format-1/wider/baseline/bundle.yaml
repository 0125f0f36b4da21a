# All of this is made up.
format: 1
release: {system: made-up-baseline, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  paired:
    kind: answers
    dataset: {name: made-up-paired, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {signal: confidence, threshold: 0.5, chosen_on: made-up-development}
    rows: {path: rows.csv}
    baseline:
      name: made-up 0.9
      rows: baseline.csv
      abstention: {signal: confidence, threshold: 0.55, chosen_on: made-up-development}
    no_slices: The made-up requests are all alike.
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 4.4%}
    - {metric: coverage, at_least: 70%}
    - {metric: selective_risk, worsens_at_most: 2%}
    - {metric: coverage, worsens_at_most: 2%}
  typed:
    kind: answers
    dataset: {name: made-up-typed, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {rule: When unsure.}
    counts:
      coverage: {eligible: 2000, answered: 1600}
      label_completion: {labelled: 1595, unlabelled: 5}
      wrong: 20
    baseline:
      name: made-up 0.9
      counts:
        coverage: {eligible: 1800, answered: 1400}
        label_completion: {labelled: 1396, unlabelled: 4}
        wrong: 30
    no_slices: The made-up requests are all alike.
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 3%}
    - {metric: coverage, at_least: 70%}
    - {metric: selective_risk, worsens_at_most: 2%}
    - {metric: coverage, worsens_at_most: 3%}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 90%}
  unresolved: 7
  fallback: An email the next working day.
  load: {requests_per_hour: 120}
  capacity: {reviewers: 7, handling_time: 5 min, measured_on: Made up.}
