"""Keeps the attributes that a key may not see out of its questions, and out of its answers."""

from collections.abc import Iterable

from talentloop.schemas.errors import Forbidden
from talentloop.schemas.filters import Filters
from talentloop.schemas.result import Explanation
from talentloop.schemas.scope import Scope
from talentloop.serving.search.rank.features import FEATURES, attribute_of


def check(attributes: Iterable[str], scope: Scope) -> None:
    for name in attributes:
        if not scope.opens(name):
            opened = ", ".join(sorted(scope.open_attributes or ())) or "none"
            raise Forbidden(
                f"This key may not search by the attribute `{name[:100]}`. Those open to it: {opened}. "
                "An administrator can add it to `search.open_attributes`."
            )


def check_facets(facets: Iterable[str], scope: Scope) -> None:
    check((name.partition(".")[2] for name in facets if "." in name), scope)


def shown(filters: Filters | None, scope: Scope) -> Filters | None:
    """A job's filters all apply, but a closed one would say what every result has."""
    if filters is None:
        return None
    opened = {name: value for name, value in filters.attributes.items() if scope.opens(name)}
    return filters.model_copy(update={"attributes": opened})


def explained(explanation: Explanation, scope: Scope) -> Explanation:
    """Less the features that read a closed attribute."""
    if scope.open_attributes is None:
        return explanation
    opened = scope.open_attributes
    hidden = {
        name for name in explanation.features if name not in FEATURES and not attribute_of(name, opened)
    }
    features = {name: value for name, value in explanation.features.items() if name not in hidden}
    # The contributions add up to L1's score, so all the others would give a hidden one away.
    contributions = explanation.contributions if hidden.isdisjoint(explanation.contributions) else {}
    return Explanation(stages=explanation.stages, features=features, contributions=contributions)
