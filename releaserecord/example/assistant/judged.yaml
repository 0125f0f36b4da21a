# A made-up example: the system, its answers, the judge and the audit all come from a seeded generator.
format: 1
release:
  system: help-assistant
  version: 1.3.0
  purpose: A made-up example. Answers customers' questions from the help centre's articles.
  owner: Assistant team
  details: {model: made-up-model, prompt: revision 12}
  limitations: [Only the first question of each conversation was evaluated.]
  rollback: Set the assistant flag back to 1.2.0.
evaluations:
  answers:
    kind: answers
    dataset:
      name: questions-q4
      split: held_out
      sampling: random
      eligibility: Every first question in a supported language.
      labels: A judge model's verdicts. These, and those of any audit, are made up by a seeded generator.
      judge: made-up-judge, rubric 3
    abstention: never
    rows:
      path: answers.csv
      # join: audit.csv
      columns: {outcome: judge_ok}
      slices: [language]
    checks:
      cites_source: {column: cites_source}
      no_leak: {column: pii_found, expect: false}
    measures:
      latency: {column: latency_ms, unit: ms}
    costs: {unit: minutes, wrong_answer: 20}
    gates:
      - {metric: selective_risk, at_most: 6%, why: Support can put right one answer in 16.}
      - {check: cites_source, at_least: 95%, why: A customer must be able to look the answer up.}
      - {check: no_leak, at_least: 99%, why: Each leak of personal data has to be reported.}
      - {measure: latency, percentile: 95, at_most: 2000, why: Customers leave after two seconds.}
