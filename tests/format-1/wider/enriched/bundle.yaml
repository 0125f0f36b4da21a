# All of this is made up.
format: 1
release: {system: made-up-enriched, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  alarms:
    kind: classes
    dataset: {name: made-up-reports, split: held_out, sampling: enriched, eligibility: Every made-up request., labels: Made
        up by a random number generator., prevalence: 2%}
    abstention: {rule: When unsure.}
    classes: [abuse, spam, fine]
    positive_class: abuse
    sent_to_people: none
    counts:
      coverage: {eligible: 1000, answered: 900}
      label_completion:
        labelled: 890
        unlabelled: {abuse: 4, spam: 6}
      support: {abuse: 200, spam: 500, fine: 280}
      confusion:
        abuse: {abuse: 170, spam: 10}
        spam: {abuse: 20, spam: 420, fine: 10}
        fine: {spam: 10, fine: 250}
    costs: {unit: minutes, false_positive: 5, false_negative: 100, escalation: 6, wrong_answer: 20}
    no_slices: The made-up requests are all alike.
    gates:
    - {metric: recall, at_least: 75%}
    - {metric: coverage, at_least: 70%}
    - {metric: precision, at_least: 50%}
    - {metric: cost_per_request, at_most: 4}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 90%}
  unresolved: 7
  fallback: An email the next working day.
  load: {requests_per_hour: 120}
  capacity: {reviewers: 5, handling_time: 5 min, measured_on: Made up.}
