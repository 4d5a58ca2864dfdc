from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language.asking import plain, preferences
from talentloop.serving.language.box import Term, parse
from talentloop.serving.search.present.evidence import evidence
from talentloop.serving.search.retrieve.clauses import hard, lexical

PIECES = [
    "AND",
    "OR",
    "NOT",
    "(",
    ")",
    '"',
    "“",
    "-",
    "+",
    "*",
    " ",
    " ",
    "title:",
    "skill:",
    "java",
    "C++",
    "数据",
    ",",
]


def shown(node):
    if isinstance(node, Term):
        return f"{node.field + ':' if node.field else ''}{node.text}{'*' if node.prefix else ''}"
    parts = [shown(part) for part in node.parts]
    if node.kind in ("none", "without"):
        return f"!{parts[0]}"
    return parts[0] if len(parts) == 1 else f"[{(' | ' if node.kind == 'any' else ' & ').join(parts)}]"


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ('"JAVA DEVELOPER" AND "SPRING" AND "MONGO DB"', "[JAVA DEVELOPER & SPRING & MONGO DB]"),
        ("senior java OR python developer", "[java | python]"),
        (
            "(java developer OR python developer) AND aws",
            "[[[java & developer] | [python & developer]] & aws]",
        ),
        ("a AND b OR c", "[[a & b] | c]"),
        ("engineer +python -java", "python; !java"),
        ("nurse NOT manager", "nurse; !manager"),
        ("java OR python NOT (intern OR trainee)", "[java | python]; ![intern | trainee]"),
        ('Title: engineer -company:"Acme Inc" skills:C++', "title:engineer; !company:Acme Inc; skill:C++"),
        ("title:(nurse OR midwife)", "[title:nurse | title:midwife]"),
        ('devel* "java prog*"', "devel*; java prog*"),
        ("“data engineer” „Daten Analyst“", "data engineer; Daten Analyst"),
        ("(java OR python", "[java | python]"),
        ("java AND AND python) OR", "[java & python]"),
        ("NOT(java)AND(go)", "[!java & go]"),
    ],
)
def test_syntax_says_what_is_required_and_banned(text, conditions):
    assert "; ".join(map(shown, parse(text).conditions)) == conditions


@pytest.mark.parametrize(
    "text",
    [
        "driver's license",
        "front-end developer - remote",
        'senior "data engineer',
        "data scientist (remote",
        "R&D manager :)",
        "AND",
        "NOT",
        "nurse Portland, OR",
        "sales and marketing or not",
        "C++ +5 years",
        '5" pipe and 6" valve fitter',
        "Entwickler*in (m/w/d)",
        "401(k) admin, A* search, **urgent**",
        "note: 9:00-17:00 https://example.com/a?b=c",
        '"" () - + * title:',
    ],
)
def test_ordinary_text_requires_nothing(text):
    assert parse(text).conditions == ()


def test_banned_words_are_not_looked_for():
    assert plain('senior title:"data engineer" -java NOT (intern OR trainee)') == "senior data engineer"
    assert preferences("python -java").skills == ["Python"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * (limits.SEARCH_BOX_NESTING + 1) + "a", "brackets"),
        (" OR ".join(f"w{n}" for n in range(limits.SEARCH_BOX_TERMS + 1)), "301 terms"),
        ("a" * (limits.SEARCH_BOX_CHARACTERS + 1), "job_description"),
    ],
    ids=["nesting", "terms", "length"],
)
def test_a_query_past_a_limit_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse(text)


def test_a_pasted_description_is_not_too_many_terms():
    text = "We are hiring a Data Engineer who knows Spark. " + " ".join(f"word{n}" for n in range(1500))
    assert hard(text, [], date(2027, 1, 1)) == []
    assert preferences(text).title == "Data Engineer"


def test_long_chains_of_operators_do_not_overflow_the_stack():
    assert len(parse("NOT title:" * 1500 + "java").conditions) == 1


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=18).map("".join))
def test_any_text_is_read(text):
    wanted = preferences(text, text, text)
    hard(text, [], date(2027, 1, 1))
    lexical(text, wanted)
    for quote in evidence(Candidate(id="c", title=text, summary=f"java {text}"), text, wanted):
        assert all(0 <= start < end <= len(quote.text) for start, end in quote.spans)
