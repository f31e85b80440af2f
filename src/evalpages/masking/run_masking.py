"""A whole run masked, so that its parts still meet afterwards."""

from evalpages.masking.masker import Masker
from evalpages.model.notices import Notice
from evalpages.model.run import Run


def mask_run(run: Run, masker: Masker) -> None:
    """Mask the run's secrets, and keep together what grading and the gate must match up."""
    if run.rubric:
        for criterion in run.rubric.criteria:
            # As the keys of each result's criteria will be.
            criterion.name = masker.identity(criterion.name, "rubric")
    if run.classifier:
        for result in run.results:  # two classes must not become one
            result.expected = result.expected and masker.identity(result.expected, "expected")
            result.output = result.output and masker.identity(result.output, "output")
    # A kind is no text of the run's, and a pattern in the settings must not mask it.
    typed, run.typed_notices = run.typed_notices, []
    run.notices += [notice.text for notice in typed if notice.text not in run.notices]
    sentences = list(run.notices)
    masker.run(run)
    masked = dict(zip(sentences, run.notices, strict=True))
    for notice in typed:
        run.add_notice(Notice(notice.kind, masked[notice.text]))
