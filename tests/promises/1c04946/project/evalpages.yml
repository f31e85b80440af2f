# All the data in this project is simulated.
title: Simulated support evals
site_url: https://example.org/evals/
repo_url: https://example.org/team/agent
frame: plain
logo: logo.svg
colors: {primary: "#14532d", accent: teal}
templates: look
runs: history
main_branch: trunk
encoding: cp1252
sources:
  "nightly/*.csv":
    suite: orders
    variant: night
    format: table
    columns: {passed: resp_result}
  "nested/*.json":
    suite: greetings
    encoding: cp1251
    items: report.cases
    outcomes: {refused: failed, rate_limited: errored}
ignore: [scratch]
prices:
  our-model: {input: 0.5, output: 2, cache_read: 0.05, cache_write: 0.6}
redact:
  patterns: ['ACME-[0-9]{8}']
  env: [SUPPORT_API_TOKEN]
publish: {text: all, traces: 30, attachments: all, keep: 100, max_mb: 500}
margin: 0.04
outcomes: {parked: skipped}
scores:
  faithfulness: {min: 0, max: 1}
thresholds: {error_count: 4}
suites:
  support:
    description: Answers to **simulated** customers.
    dataset: evals/dataset.txt
    rubric: evals/rubric.txt
    judge: evals/judge.txt
    target: 90%
    margin: 0.03
    critical: [adversarial, billing, greeting]
    must_pass: [greeting]
    accepted_failures: [warranty]
    step_limit: 6
    variants: separate
    layer_rules:
      - {match: "index is stale", layer: context}
    owners:
      default: agent team
      layers: {tool: tools team}
      tags: {billing: billing team}
      case_types: {edge: quality team}
    thresholds:
      cost_margin: 0.15
      latency_margin: 0.25
      steps_margin: 0.15
      possible_drop_p: 0.1
      error_count: 3
      error_share: 0.1
      unscored_count: 3
      unscored_share: 0.1
      dropped_share: 0.25
      dropped_lift: 0.02
      critical_score: 0.4
      critical_few: 8
      critical_history: 4
      critical_several: 3
      confirm_odds: 25
      slice_items: 6
      shift_z: 3.5
      judge_labels: 40
      judge_kappa: 0.5
      judge_temperature: 0.2
      position_margin: 0.15
  orders:
    dataset: evals/orders.yml
    judge: {model: judge-2, temperature: 0}
    columns: {latency_ms: took}
    rubric:
      title: Orders
      task: Handle an order.
      criteria:
        - {name: Facts, description: Nothing is made up., points: 1}
      passing_score: 1
  essays:
    scorer: style
    pass_score: 0.5
    variants: merge
  help:
    formerly: [help-v1]
    dataset: evals/help.csv
    slices: [difficulty]
    scores:
      faithfulness: {margin: 0.1, target: 0.8, gate: true}
      toxicity: {min: 0, max: 1, better: lower}
      words: {better: neither, gate: false}
  shop:
    dataset: evals/shop.jsonl
    retired: [tiny]
  summaries:
    scores:
      coverage: {min: 0, max: 10, pass: 6}
    outcomes: {aced: passed}
  sums:
    retired: true
