format: '1'
release:
  system: made-up-triage
  version: '1.0'
  purpose: A made-up sample of format 3. No real system was tested.
  owner: Made-up team
  artifacts:
  - {name: model.txt, sha256: ecbafb38cbe792175bf7dfb2d4074f9e873c37c7fb0cea8aae6dbbf186b645c5}
evaluations:
  mail:
    kind: classes
    dataset: {name: made-up-mail, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator., judge: made-up-judge}
    classes: [urgent, routine]
    positive_class: urgent
    sent_to_people: [urgent]
    abstention: never
    rows:
      path: 2/mail.csv
      join: {path: 1/mail-audit.csv, decimal: point}
    no_slices: The made-up requests are all alike.
    no_costs: Nobody made any up.
    gates:
    - {metric: recall, at_least: 70%}
    - {metric: auc, at_least: '0.6'}
  hits:
    kind: ranking
    k: '2'
    dataset: {name: made-up-hits, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    abstention: never
    rows:
      path: 3/hits.csv
      columns: {group: query}
    no_slices: The made-up requests are all alike.
    no_costs: Nobody made any up.
    gates:
    - {metric: precision_at_k, at_least: 50%}
  prices:
    kind: scores
    dataset: {name: made-up-prices, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator., label_sample: 'Made up: every second row of a shuffled file.'}
    abstention: never
    quality: miss
    measures:
      miss:
        of: absolute_error
        unit: EUR
        range: ['0', '50']
    rows: {path: 5/prices.csv, join: 4/predictions.csv}
    no_slices: The made-up requests are all alike.
    no_costs: Nobody made any up.
    gates:
    - {measure: miss, at_most: '15'}
  typed:
    kind: classes
    dataset: {name: made-up-totals, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    classes: [spam, ham]
    positive_class: spam
    sent_to_people: none
    abstention: never
    no_slices: The made-up requests are all alike.
    no_costs: Nobody made any up.
    counts:
      coverage: {eligible: '200', answered: '200'}
      label_completion: {labelled: '200', unlabelled: '0'}
      support: {spam: '80', ham: '120'}
      confusion: {tp: '75', fp: '6', tn: '114', fn: '5'}
    gates:
    - {metric: recall, at_least: 80%}
queue:
  owner: Made-up desk
  wait_target: {within: 4h, share: 90%, clock: staffed}
  unresolved: '3'
  fallback: An apology.
  capacity: unmeasured
