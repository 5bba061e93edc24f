"""report.html: one page that needs no other file and no network."""

import base64
import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self
from xml.etree import ElementTree

import jinja2
import yaml
from markupsafe import Markup, escape

from earnkeep import names, words
from earnkeep.report.answer import OTHER_SCORES, Answer
from earnkeep.report.subject import BASELINES

TEMPLATES = Path(__file__).parent / "templates"


class Drawing(NamedTuple):
    """A figure, taken apart so that its words and tiles can flow with the page."""

    finding: str
    method: str
    size: list[str]
    key: str | None  # this and the tiles are view boxes
    tiles: list[str]
    encoded: str

    @classmethod
    def of(cls, svg: bytes) -> Self:
        root = ElementTree.fromstring(svg)
        views = {view.attrib["id"]: view.attrib["viewBox"] for view in root.iterfind("{*}view")}
        return cls(
            root.findtext("{*}title", ""),
            root.findtext(".//{*}description", ""),
            root.attrib["viewBox"].split()[2:],
            views.pop("key", None),
            list(views.values()),
            base64.b64encode(svg).decode(),
        )


def page(
    answer: Answer,
    *,
    metrics: Mapping[str, Any],
    provenance: Mapping[str, Any],
    tables: Mapping[str, Any],
    examples: Mapping[str, Any],
    figures: Mapping[str, bytes],
    formula: str,
) -> str:
    return _render(
        "report.html",
        answer,
        metrics=metrics,
        provenance=provenance,
        tables={name: table.to_dict("records") for name, table in tables.items()},
        examples={name: table.to_dict("records") for name, table in examples.items()},
        figures={name: Drawing.of(svg) for name, svg in figures.items()},
        formula=formula,
    )


def first_screen(answer: Answer) -> str:
    """For a notebook, so its styles reach nothing outside it."""
    return _render("answer.html", answer)


def _render(template: str, answer: Answer, **values: Any) -> str:
    values |= {"answer": answer, "subject": answer.subject, "score": answer.subject.score}
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "r2": _or_dash(words.r2),
        "score": _or_dash(words.score),
        "amount": _or_dash(words.amount),
        "percent": _or_dash(words.percent),
        "whole": _or_dash(lambda number: f"{number:,.0f}"),
        "interval": words.interval,
        "capital": words.capital,
        "count": names.count,
        "in_words": names.in_words,
        "with_code": _with_code,
        "yaml": lambda content: yaml.safe_dump(
            content, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    }
    environment.tests["given"] = _is_given
    environment.globals |= {"BASELINES": BASELINES, "OTHER_SCORES": OTHER_SCORES}
    return environment


def _is_given(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _or_dash(format: Callable[..., str]) -> Callable[..., str]:
    return lambda value, **options: format(value, **options) if _is_given(value) else "–"


def _with_code(text: str) -> Markup:
    """Escaped text, in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
