format: '1'
release:
  system: made-up-assistant
  version: '1.0'
  purpose: A made-up sample of format 3. No real system was tested.
  owner: Made-up team
  artifacts:
  - {name: model.txt, sha256: 5fd96961c91e0a9f4f947550b6a9d7d1673b2400a20ed06b7436a3bfb6d8a182}
evaluations:
  ratings:
    kind: scores
    dataset: {name: made-up-autumn, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    quality: stars
    measures:
      stars:
        range: ['1', '5']
        better: higher
    abstention: never
    rows:
      path: 1/ratings.csv
      slices: [language]
    no_costs: Nobody made any up.
    gates:
    - {measure: stars, at_least: '4'}
  chats:
    kind: answers
    dataset: {name: made-up-chats, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    checks:
      helpful: {judge: made-up-judge}
      cited: {column: cited}
    right_when: [helpful, cited]
    abstention: never
    rows:
      path: 3/chats.csv
      columns: {group: chat}
      join: {path: 2/chats-audit.csv, decimal: point}
    no_slices: The made-up requests are all alike.
    no_costs: Nobody made any up.
    gates:
    - {metric: selective_risk, at_most: 20%}
