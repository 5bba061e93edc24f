"""report.html: one page that needs no other file and no network."""

import base64
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
import yaml
from markupsafe import Markup, escape

from earnkeep import names, words
from earnkeep.report.answer import Answer

TEMPLATES = Path(__file__).parent / "templates"


def page(answer: Answer, results: dict[str, Any], captions: dict[str, str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "r2": _or_dash(words.r2),
        "amount": _or_dash(words.amount),
        "percent": _or_dash(words.percent),
        "whole": _or_dash(lambda number: f"{number:,.0f}"),
        "interval": words.interval,
        "count": names.count,
        "in_words": names.in_words,
        "with_code": _with_code,
        "base64": lambda content: base64.b64encode(content).decode(),
        "yaml": lambda content: yaml.safe_dump(
            content, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    }
    environment.tests["given"] = _is_given
    environment.globals |= {"figures": results["figures"], "captions": captions}
    return environment.get_template("report.html").render(
        answer=answer,
        metrics=results["metrics"],
        provenance=results["provenance"],
        tables={name: table.to_dict("records") for name, table in results["tables"].items()},
        examples={name: table.to_dict("records") for name, table in results["examples"].items()},
    )


def _is_given(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _or_dash(format: Callable[..., str]) -> Callable[..., str]:
    return lambda value, **options: format(value, **options) if _is_given(value) else "–"


def _with_code(text: str) -> Markup:
    """Escaped text, in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
