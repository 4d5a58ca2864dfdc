from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language.asking import plain, preferences
from talentloop.serving.language.box import Term, parse
from talentloop.serving.profiles.resume.completion import completed, reading_of
from talentloop.serving.search.present.evidence import evidence
from talentloop.serving.search.present.evidence.quotes import Texts
from talentloop.serving.search.present.page import Shown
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
    " and ",
    " NEAR/2 ",
    "|",
    "~2",
    "place:",
    "tag:",
    "degree:",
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
    ("text", "required", "preferred"),
    [
        ('"rust" and not "perl"', "rust AND NOT perl", ""),
        ("(rust Or zig) aNd linux Not intern", "((rust OR zig) AND linux) AND NOT intern", ""),
        ("+(rust | zig)", "rust OR zig", ""),
        ("rust||zig&&linux", "rust OR (zig AND linux)", ""),
        ("nurse (French, bilingual,Creole)", "French OR bilingual OR Creole", "nurse"),
        ("(welder, fitter, or rigger)", "welder OR fitter OR rigger", ""),
        ('"pastry chef", "baker", cook', '"pastry chef" OR baker OR cook', ""),
        ('"pastry chef", 5 years', '"pastry chef"', "5 years"),
        ("welder –trainee —apprentice", "NOT trainee AND NOT apprentice", "welder"),
        ("site NEAR/3 (lead OR foreman) AND crane", "(site NEAR/3 (lead OR foreman)) AND crane", ""),
        ("(forklift near license)", "forklift NEAR/10 license", ""),
        ('"line cook" near Boston', '"line cook"', "near Boston"),
        ('"head baker"~2', '"head baker"~2', ""),
        ("(CPA) auditor not from banking", "", "CPA auditor not from banking"),
        ("sales and marketing lead (remote), no agencies", "", "sales and marketing lead remote no agencies"),
        ("(rust) and not perl", "rust AND NOT perl", ""),
        ("Einkauf and Logistik (m/w/d)", "", "Einkauf and Logistik"),
        ("past:intern -tags:agency cert:PMP", "past_title:intern AND NOT tag:agency AND certificate:PMP", ""),
        ('location:"Austin, TX" school:rice', 'place:"Austin, TX" AND school:rice', ""),
    ],
)
def test_a_sourcers_string_is_read_and_shown(text, required, preferred):
    box = parse(text)
    assert (box.required, " ".join(box.preferred), box.unused) == (required, preferred, ())


@pytest.mark.parametrize(
    ("text", "required", "named"),
    [
        ('site:example.com/in AND "rust"', "rust", "site:example.com/in"),
        ("rust^2 OR zig", "rust OR zig", "rust^2"),
        ("*script AND node", "script AND node", "*script"),
        ("(rust OR zig", "rust OR zig", "never closed"),
        ("(rust OR zig) AND", "rust OR zig", "AND has nothing"),
        ('rust AND "zig', "rust AND zig", "quotation mark"),
        ("(rust OR zig) – intern", "rust OR zig", "no space"),
        ("salary:high AND rust", "salary:high AND rust", "salary: is not a field"),
        ("rust NEAR (zig AND go)", "rust AND (zig AND go)", "read as AND"),
    ],
)
def test_what_cannot_be_used_is_named(text, required, named):
    box = parse(text)
    assert box.required == required
    assert any(named in note for note in box.unused), box.unused


def test_the_and_of_a_pasted_description_is_a_word():
    text = "We are a clinic (two sites) and need a nurse to care for adults or children in the ward. " * 3
    assert parse(text).conditions == ()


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
    sent = Candidate(id="c", title=text, summary=f"java {text}")
    reading = reading_of(sent, date(2027, 1, 1))
    for quote in evidence(Texts(Shown(sent, completed(sent, reading), reading)), text, wanted):
        assert all(0 <= start < end <= len(quote.text) for start, end in quote.spans)
