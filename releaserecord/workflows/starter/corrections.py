"""What a person may change on seeing the counts. An answer also removes those that rested on the old one."""

from collections.abc import Sequence

from releaserecord.counting.propose.names import is_name
from releaserecord.problems import Place
from releaserecord.text import fold
from releaserecord.workflows.starter import mapping_questions as mapping
from releaserecord.workflows.starter.question import Known, Question

_KEYS_OF_A_KIND = ("classes", "positive_class", "sent_to_people", "k", "quality", "cutoff")
_ROLES_OF_A_RANKING = ("retrieved", "relevant", "rank")
_MOST_WORDS = 12


def corrections(known: Known, asked: Sequence[Question]) -> list[tuple[str, Question]]:
    """Each with its title: what was proposed, what was `asked`, and the roles that have no column."""
    words: dict[Place, object] = {known.place("rows", "values"): None}
    grades: dict[Place, object] = {known.place("measures", str(known.answer("quality"))): None}
    of_kind: dict[Place, object] = {known.place(key): None for key in _KEYS_OF_A_KIND}
    of_kind[known.place("rows", "columns")] = None

    proposed = [(f"What was tested: {known.kind.name}", mapping.which_kind(known, words | grades | of_kind))]
    if known.kind.has_quality:
        proposed.append((f"What grades each answer: {known.answer('quality')}", mapping.which_quality(known, grades)))
    unused = []
    for role in known.kind.roles or [role for role in mapping.ROLES if role not in _ROLES_OF_A_RANKING]:
        question = mapping.which_column(known, role, words if role == "outcome" else None)
        if name := known.answer("rows", "columns", role):
            proposed.append((f"The column that {mapping.ROLES[role]}: {name}", question))
        else:
            unused.append((f"Add the column that {mapping.ROLES[role]}", question))
    proposed += [(f"What `{word}` means", mapping.what_it_means(known, word)) for word in _words_of(known)]
    if known.kind.has_classes:
        proposed.append(("The class to catch", mapping.which_class_to_catch(known)))
    if known.proposal.slices or known.proposal.other_slices:
        proposed.append(("What the results are broken down by", mapping.which_slices(known)))
    offered = {question.place for _, question in proposed}
    return [*proposed, *((question.words, question) for question in asked if question.place not in offered), *unused]


def _words_of(known: Known) -> list[str]:
    """An outcome's words; or the classes that are only ever predicted, which may stand for no answer."""
    values = known.proposal.values
    if known.kind.has_classes:
        labels = set(map(fold, values.get(known.answer("rows", "columns", "label"), ())))
        words = [name for name in known.proposal.words.classes if fold(name) not in labels]
    else:
        words = list(values.get(known.answer("rows", "columns", "outcome") or "outcome", ()))
    return [word for word in words if word and is_name(word)][:_MOST_WORDS]
