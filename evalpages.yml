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
