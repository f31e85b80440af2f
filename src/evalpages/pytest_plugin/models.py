"""Which model each test belongs to, including a test that raised before it could say."""

from collections import defaultdict

from evalpages.pytest_plugin.outcomes import Try


def split(tries: list[Try]) -> tuple[dict[str | None, list[Try]], list[Try]]:
    """The tries of each model, and those that seem to be of a model that no test got to name.

    With one model, the tests that do not name it are part of its run too.
    """
    named = [tried for tried in tries if tried.model]
    parameter, known = _model_parameter(named)
    names_are_values = all(value == model for value, model in known.items())
    by_model: dict[str | None, list[Try]] = defaultdict(list)
    unplaced = []
    for tried in tries:
        model = tried.model or tried.intended_model
        value = tried.parameters.get(parameter)
        if not model and value is not None:
            model = value if names_are_values else known.get(value)
            if not model and tried.is_cut_short:
                unplaced.append(tried)
        by_model[model].append(tried)
    models = list(filter(None, by_model))
    if len(models) > 1 or unplaced:
        return by_model, unplaced
    return {models[0] if models else None: tries}, []


def _model_parameter(named: list[Try]) -> tuple[str, dict[str, str]]:
    """The parameter that decides the model, if one does, and the model for each of its values."""
    pairs_by_name = defaultdict(list)
    for tried in named:
        for name, value in tried.parameters.items():
            pairs_by_name[name].append((value, str(tried.model)))
    for name, pairs in pairs_by_name.items():
        if all(value == model for value, model in pairs):
            return name, dict(pairs)
    for name, pairs in pairs_by_name.items():
        models = dict(pairs)
        is_one_to_one = len(set(pairs)) == len(models) == len(set(models.values()))
        # One test for each value would be one to one whatever the parameter is.
        if is_one_to_one and len(pairs) > len(models):
            return name, models
    return "", {}
