"""The tests that an edit added or changed."""

from checks.model import Edit
from checks.syntax.cases import Case, cases_in


def altered_cases(edit: Edit, only_new: bool = False) -> list[Case]:
    before = cases_in(edit.path, edit.before)
    after = cases_in(edit.path, edit.after)
    if only_new:
        names = {case.name for case in before}
        return [case for case in after if case.name not in names]
    texts = {case.text for case in before}
    return [case for case in after if case.text not in texts]
