format: '1'
release:
  system: made-up-assistant
  version: '2.0'
  purpose: A made-up sample of format 3. No real system was tested.
  owner: Made-up team
  artifacts:
  - {name: model.txt, sha256: fedc02ef9acd158fe27c00f70e9431383f92fa377d36f9dd6cc3cf5659a14f8c}
  details: {commit: made-up}
  limitations: [It does not exist.]
  rollback: Deploy nothing.
  retain_until: '2046-12-31'
evaluations:
  ratings:
    kind: scores
    dataset: {name: made-up-winter, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    quality: stars
    measures:
      stars:
        range: ['1', '5']
        better: higher
        judge: made-up-judge
    abstention: {signal: confidence, threshold: '0.1', chosen_on: made-up-development}
    rows:
      path: 2/ratings.csv
      slices: [language]
      join: {path: 1/ratings-audit.csv, decimal: point}
    no_costs: Nobody made any up.
    gates:
    - {measure: stars, at_least: '4'}
    - {measure: stars, percentile: '20', at_least: '3'}
    - {metric: coverage, at_least: 80%}
    baseline: {name: made-up-assistant 1.0, record: '10'}
  search:
    kind: ranking
    k: '3'
    dataset: {name: made-up-queries, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    abstention: never
    rows: {path: 4/run.txt, format: trec, judgements: 3/qrels.txt}
    no_slices: The made-up requests are all alike.
    no_costs: Nobody made any up.
    baseline: {name: made-up-assistant 1.0, rows: 5/old-run.txt}
    gates:
    - {metric: recall_at_k, at_least: 60%}
    - {metric: mrr, at_least: '0.6'}
    - {metric: hit_rate, at_least: 80%}
    - {metric: ndcg_at_k, worsens_at_most: '0.1'}
  toxicity:
    kind: classes
    dataset: {name: made-up-comments, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    classes: {'1': toxic, '0': fine}
    positive_class: toxic
    sent_to_people: [toxic]
    cutoff: {at_least: '0.5', chosen_on: made-up-development}
    abstention: never
    rows:
      path: 6/comments.csv
      columns: {group: thread}
    no_slices: The made-up requests are all alike.
    costs: {unit: minutes, false_positive: '5', false_negative: '50', escalation: '2'}
    baseline:
      name: made-up-assistant 1.0
      rows: 7/old-comments.csv
      cutoff: {at_least: '0.5', chosen_on: made-up-development}
    gates:
    - {metric: auc, at_least: '0.8'}
    - {metric: recall, at_least: 75%}
    - {metric: cost_per_request, at_most: '10'}
  tasks:
    kind: answers
    dataset: {name: made-up-tasks, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator.}
    abstention: {rule: Only when it times out.}
    rows:
      path: [8/1/part-1.csv, 8/2/part-2.csv]
      columns: {group: task, id: trial}
      where: {customer: made-up-a}
      out_of_scope: It is released to one made-up customer.
      slices: [plan]
    checks:
      polite:
        column: politeness
        at_least: '4'
        range: ['1', '5']
    measures:
      latency: {column: ms, unit: ms}
      steps:
        range: ['1', '10']
        better: lower
    no_costs: Nobody made any up.
    baseline: {name: made-up-assistant 1.0, rows: 9/old-trials.csv}
    gates:
    - {metric: selective_risk, at_most: 9%}
    - {metric: coverage, at_least: 90%}
    - {metric: success_rate, improves_at_least: 5%}
    - {metric: success_rate, each: plan, worsens_at_most: 5%}
    - {check: polite, at_least: 90%}
    - {measure: latency, percentile: '90', at_most: '2000'}
    - {measure: steps, at_most: '4'}
    - {measure: steps, each: plan, worsens_at_most: '3'}
queue: {route: system, system: made-up-fallback, owner: Made-up desk, fallback: An apology.}
