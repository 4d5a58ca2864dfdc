"""Ways to lay out a job or a course of study. A résumé draws one of each, and mostly keeps to it."""

from itertools import pairwise, zip_longest
from random import Random
from typing import NamedTuple

from talentloop.retrain.reader.grammar import Grammar

OPENS = "<+>"
# T is the title, C the company, P the place, D the dates, G the degree, S the school and F the field.
_JOB_ORDERS = {"TCD": 26, "TDC": 18, "CTD": 16, "CDT": 14, "DTC": 16, "DCT": 10}
_STUDY_ORDERS = {"GSD": 24, "GDS": 14, "SGD": 22, "SDG": 16, "DGS": 12, "DSG": 12}
_RESUME_BUILDER = {
    "job": [
        "T \nD C - P", "T D C P", "D\nT C - P", "T , D \nC – P", "C D T \nP", "C P T D", "T D \nC - P",
        "D\nC P T", "T , D C - P", "C | P T D", "C\nP T\nD", "T\nC - P\nD", "C - T\nP D",
    ],
    "study": [
        "G , D S - P", "G D S P", "S D G P", "D\nG S - P", "S P G D", "D\nS P G", "G S - P", "G D S , P",
    ],
}  # fmt: skip
"""As résumé builders print them, with little but spaces between the fields."""


class Layout(NamedTuple):
    parts: tuple[str, ...]
    """Letters for fields, and what stands between them."""
    dates_last: str = ""
    """Set where the dates come "below" the description, or "beside" its first line."""
    heading: str = ""
    """A table's first row."""


def drawn(kind: str, say: Grammar, random: Random, *, builder: bool = False) -> Layout:
    if builder:
        return Layout(
            tuple(random.choice(_RESUME_BUILDER[kind]).replace("-", random.choice(["-", "ï¼\u200b", "â€“"])))
        )
    orders = _JOB_ORDERS if kind == "job" else _STUDY_ORDERS
    fields = list(random.choices(list(orders), list(orders.values()))[0])
    if random.random() < 0.55:
        employer = fields.index("C" if kind == "job" else "S")
        fields.insert(random.choice([employer + 1] * 7 + [3, 3, 2, fields.index("D") + 1]), "P")
    form = random.random()
    if form < 0.05:
        joint, colon = random.choice(["\n", "\n", "\t"]), say("{!colon}")
        return Layout(tuple(p for f in fields for p in (joint, say(f"{{{f}_label}}") + colon, f))[1:])
    if form < 0.09:
        joint = random.choice(["\t", "\t", " | "])
        heading = joint.join(say(f"{{{field}_label}}") for field in fields)
        return Layout(tuple(part for field in fields for part in (joint, field))[1:], heading=heading + "\n")
    if form < 0.15:
        # The place and the dates are stacked in a margin, beside whatever the entry's first lines are.
        first, second = (field for field in fields if field not in "DP")
        return Layout((first, say(random.choice([", ", "{between}"])), second, "\t", "P"), "beside")
    dates_last = "below" if form < 0.2 else ""
    if dates_last:
        fields.remove("D")
    parts = [fields[0]]
    for before, field in pairwise(fields):
        chance = random.random()
        if (field in "DP" and chance < 0.13) or chance < 0.015:
            parts += [" (", field, ")"]
        elif before + field in ("TC", "CT", "GS", "SG") and chance > 0.85:
            parts += [", ", field]
        elif before + field == "TC" and chance < 0.14:
            parts += [say("{at}"), field]
        elif before in "CS" and field == "P" and chance < 0.5:
            parts += [", ", field]
        elif "D" in (before, field) and chance < 0.45:
            parts += [random.choice(["\t"] * 5 + ["\n"] * 3 + [" ", " ", "  ", "    "]), field]
        else:
            parts += [say("{between}"), field]
    return Layout(tuple(parts), dates_last)


def written(layout: Layout, values: dict[str, str]) -> str:
    """A field without a value goes, with what leads up to it."""
    text, pending, skipped = "", "", False
    for at, part in enumerate(layout.parts):
        if part == ")":
            text += "" if skipped else part
        elif part not in ("T", "C", "P", "D", "G", "S"):
            pending += part
        elif skipped := not values.get(part):
            pending = "\n" if "\n" in pending and text else ""
        else:
            leads = text or at == 1 or pending.endswith("(")
            text, pending = text + (pending if leads else "") + values[part], ""
    return text


def _with_dates(lines: list[str], dates: str, layout: Layout, random: Random) -> list[str]:
    if not (layout.dates_last and dates):
        return lines
    if layout.dates_last == "below":
        at = random.choice([len(lines), len(lines), min(1, len(lines))])
        return [*lines[:at], dates, *lines[at:]]
    pairs = zip_longest("\n".join(lines).split("\n"), dates.split("\n"), fillvalue="")
    return ["\t".join(filter(None, pair)) for pair in pairs]


def jobs(say: Grammar, random: Random, layout: Layout, count: int, *, builder: bool = False) -> str:
    gap, mark = random.choice(["\n", "\n\n"]), say("{mark}")
    most_duties = random.choice([0, 1, 1, 2, 2, 3, 3, 4, 6])
    grouping, duration, kinds = (random.random() < share for share in (0.16, 0.16, 0.12))
    departments = random.choice([" - ", " — ", ", ", " / ", " | "] + [""] * 80)
    lengths = random.choice([["{duty}"], ["{duty}", "{duty}", "{terse}"], ["{duty}", "{terse}", "{terse}"]])
    links = random.choice(["\n", "\t"] + [""] * 70)
    capitals = random.choice("TC" + " " * 14)
    run_on = random.choice([". ", ": ", " – "] + ["\n"] * 36 + ["\n\n"] * 10)

    def entry(number: int, *, employer: bool = True, how: Layout = layout) -> str:
        values = {
            "T": "<T:{title}>" + random.choice([" ({kind})"] + [""] * 30),
            "C": "<C:{company}>" + random.choice([" · {kind}", " ({kind})", ""] if kinds else [""]),
            "P": "<P:{place}>",
            "D": "<D:{ongoing}>" if random.random() < (0.05 if number else 0.75) else "{past}",
        }
        if departments and random.random() < 0.7:
            values["C"] += departments + "{unit}"
        if links:
            values["C"] += links + "{link}"
        if duration or (how.dates_last == "beside" and kinds):
            values["D"] += random.choice(
                [
                    " ({duration})",
                    " ({duration})",
                    " · {duration}",
                    "\n{duration}",
                    "\n{duration}",
                    "\t{duration}",
                ]
            )
        if builder:
            values |= {
                "C": "<C:Company Name>",
                "P": random.choice(["<P:City , State>"] * 5 + ["<P:City>", ""]),
            }
        values = {
            field: say(value)
            for field, value in values.items()
            if random.random() > (0.02 if field in "TP" else 0.035)
        }
        if capitals in values:
            values[capitals] = values[capitals].upper()
        if not employer:
            values.pop("C", None)
        duties = [
            say("{!bullet}" + random.choice(lengths))
            for _ in range(random.randint(most_duties // 2, most_duties))
        ]
        if random.random() < 0.12:
            duties.insert(random.choice([0, 0, len(duties)]), say("{blurb}"))
        duties = _with_dates(duties, values.get("D", ""), how, random)
        return mark + written(how, values) + (run_on if duties else "") + "\n".join(duties)

    entries: list[str] = []
    while len(entries) < count:
        if grouping and not builder and random.random() < 0.6:
            banner = say(
                "<C:{company}>"
                + random.choice(["", "", "{between}<P:{place}>"])
                + random.choice(["", "", "", "\n{duration}", "\t{past}", " ({past})"])
            )
            roles = layout._replace(
                parts=tuple(random.choice(["T\tD", "T\nD\nP", "T (D)", "T,\tD", "D\tT", "T\nD"]))
            )
            entries.append(f"{OPENS}{banner}\n{entry(len(entries), employer=False, how=roles)}")
            entries += [
                OPENS + entry(1, employer=False, how=roles) for _ in range(random.choice([0, 1, 1, 2]))
            ]
        elif random.random() < 0.025:
            entries.append(OPENS + written(layout, {"T": say("<T:{break}>"), "D": say("{past}")}))
        else:
            entries.append(OPENS + entry(len(entries)))
    return layout.heading + gap.join(entries)


def studies(say: Grammar, random: Random, layout: Layout, count: int, *, builder: bool = False) -> str:
    gap, mark = random.choice(["\n", "\n\n"]), say("{mark}")
    forms = ["<G:{degree}>{!of_field}<F:{field}>"] * 6 + [
        "<F:{field}>{!comma}<G:{degree}>",
        "<F:{field}> (<G:{degree}>)",
    ]
    forms += ["<F:{field}>{between}<G:{degree}>"] * 2
    forms += ["<G:{degree}> ({result}){!of_field}<F:{field}>"] * (random.random() < 0.3)
    form = "<G:{degree}> : <F:{field}>" if builder else random.choice(forms)
    dates = random.choice(["{past}", "{past}", "<D:{finish}>"])
    # German résumés name the course first, and its degree on a line of its own.
    apart = random.random() < 0.09
    degree_first = not apart and not builder and random.random() < 0.08
    entries = []
    for _ in range(count):
        values = {
            "G": random.choice([form] * 14 + ["<G:{whole_degree}>"] * 5 + ["<F:{field}>"]),
            "S": "<S:{school}>",
            "P": "<P:City , State>" if builder else "<P:{place}>",
            "D": dates if random.random() < 0.94 else "<D:{ongoing}>",
        }
        notes = ["{!bullet}{studied}"] * random.choice([0, 0, 0, 1, 1, 2])
        if apart:
            values["G"] = random.choice(["<F:{field}>", ""])
            notes.insert(
                0,
                random.choice(["{G_label}{!colon}", ""])
                + random.choice(["<G:{degree}>", "<G:{whole_degree}>"]),
            )
        if random.random() < 0.2:
            values[random.choice("GGDS")] += random.choice(
                [" ({result})", ", {result}", " – {result}", "\t{result}"]
            )
        values = {
            field: value
            for field, value in values.items()
            if random.random() > (0.15 if field in "DP" else 0.03)
        }
        notes = _with_dates(notes, values.get("D", ""), layout, random)
        tail = random.choice([" {result}", " {field}", " GPA: {result} {field}", ""]) if builder else ""
        lead = ""
        if degree_first:
            lead, values["G"] = "<G:{degree}>{!between}", "<F:{field}>"
        entries.append(OPENS + say("\n".join([mark + lead + written(layout, values) + tail, *notes])))
    return layout.heading + gap.join(entries)
