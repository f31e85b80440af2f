suites:
  # The forms apply to this suite alone. Fill them in, then put your suite's name here.
  starter:
    dataset: evals/forms/dataset.txt
    rubric: evals/forms/rubric.txt
    judge: evals/forms/judge.txt
