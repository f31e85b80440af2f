# Under the suite's name, so that other runs built from this folder do not inherit them.
suites:
  resume-review:
    description: >-
      An example history: a small rule-based agent, really run and judged through twelve versions.
      Its cost, latency, tokens, dates, model names, flakiness, reviews and the labels for checking
      the judge are simulated.
    dataset: docs/examples/resume_review/dataset.txt
    rubric: docs/examples/resume_review/rubric.txt
    judge: docs/examples/resume_review/judge.txt
    layer_rules:
      - {match: is not a regular expression, layer: tool}
    owners:
      default: agent team
      layers:
        tool: tools team
        verification: eval team
        governance: security team
      tags:
        injection: security team
        fairness: hiring policy team
      case_types:
        adversarial: security team
  help-head-to-head:
    description: >-
      An example of preferences: the help assistant's last version against its first, really run and
      judged in both orders. Its date is simulated, and a rule stands in for the judge.
  help-search:
    description: >-
      An example history with scores only: a small retrieval assistant, really run and scored
      through the same twelve versions. Its dates are simulated, and rules stand in for the model
      and the judge.
    scores:
      faithfulness: {min: 0, max: 1, better: higher}
      answer_correctness: {min: 0, max: 1, better: higher}
      context_recall: {min: 0, max: 1, better: higher}
      context_precision: {min: 0, max: 1, better: higher}
    slices: [wording]
    owners:
      default: search team
  mail-sorting:
    description: >-
      An example history of a classifier: a small sorter that counts words, really run through the
      same twelve versions. Its dates are simulated, and the mails are invented and model-labelled.
    classes:
      phishing: {recall: 0.8}
    owners:
      default: security team
