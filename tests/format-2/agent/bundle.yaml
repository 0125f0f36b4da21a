# All of this is made up.
format: 1
release:
  system: made-up-agent
  version: '1.0'
  purpose: A made-up sample of format 2. No real system was tested.
  owner: Made-up team
  artifacts:
  - {path: prompts}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up-questions, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator., judge: made-up-judge}
    abstention: never
    rows:
      path: answers.csv
      columns: {outcome: judge_ok}
      slices: [language]
      join: audit.csv
    checks:
      cites_source: {column: cites_source}
      no_leak: {column: pii_found, expect: false}
    measures:
      latency: {column: latency_ms, unit: ms}
      helpful:
        column: rating
        range: [1, 5]
        over: answers
        better: higher
    costs: {unit: minutes, wrong_answer: 20}
    gates:
    - {metric: selective_risk, at_most: 15%}
    - {check: cites_source, at_least: 90%}
    - {check: no_leak, at_least: 97%, each: language}
    - {check: cites_source, each: language, gap_at_most: 12%}
    - {measure: latency, percentile: 95, at_most: 2000}
    - {measure: helpful, at_least: 3.8}
  tasks:
    kind: answers
    dataset: {name: made-up-tasks, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: never
    rows:
      path: trials.csv
      columns: {group: task, id: trial}
      slices: [language]
    checks:
      solved: {column: solved}
      in_policy: {column: violations, at_most: 0}
    measures:
      steps:
        range: [1, 10]
        better: lower
    right_when: [solved, in_policy]
    baseline: {name: made-up-agent 0.9, rows: before.csv}
    costs: {unit: minutes, wrong_answer: 20}
    gates:
    - {metric: selective_risk, at_most: 12%}
    - {metric: group_success, at_least: 80%}
    - {metric: selective_risk, each: language, gap_at_most: 20%}
    - {metric: selective_risk, worsens_at_most: 8%}
    - {check: solved, worsens_at_most: 8%}
    - {measure: steps, worsens_at_most: 2}
  known_cases:
    kind: answers
    dataset: {name: made-up-incidents, split: regression, sampling: curated, eligibility: Every made-up request.,
      labels: Made up by a random number generator.}
    abstention: never
    rows:
      path: known.csv
      columns: {outcome: ok}
    no_slices: Every case must pass.
    gates:
    - {metric: wrong, at_most: 0}
sign_off: [product, safety]
