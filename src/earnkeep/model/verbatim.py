"""Terms that lose nothing of some rows: each value, gap and level that occurs in them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

import numpy as np

from earnkeep.data.column import CATEGORIES, Kind
from earnkeep.data.sample import Sample
from earnkeep.model.prepare import Preparation, PreparedRows, Term, slots


class Verbatim(NamedTuple):
    terms: list[Term]

    @classmethod
    def of(cls, rows: Sample, levels: Mapping[str, Collection[int]] | None = None) -> Self:
        """With `levels`, no other slots are told apart."""
        terms = []
        for column in rows.columns:
            name = column.name
            if column.kind is Kind.NOISE:
                terms.append(Term(name, name, "value", len(rows)))
                continue
            line = rows.values([name])[0]
            if column.kind in CATEGORIES:
                seen = np.unique(slots(column, line)).tolist()
                wanted = (slot for slot in seen if levels is None or slot in levels[name])
                terms += [Term(name, name, "level", 0, slot=slot) for slot in wanted]
                continue
            is_present = line >= 0 if column.kind is Kind.ORDINAL else ~np.isnan(line)
            present = int(np.count_nonzero(is_present))
            origin = float(line[is_present.argmax()]) if present else 0.0
            # Measured from one of its values, a column loses no digits to a large offset.
            terms.append(Term(name, name, "value", present, origin, origin))
            if present < len(line):
                terms.append(Term(name, name, "missing", len(line) - present))
        return cls(terms)

    def rows_of(self, rows: Sample) -> PreparedRows:
        columns = {column.name: column for column in rows.columns}
        return Preparation(columns, self.terms, {}).rows_of(rows, fitting=True)

    def without_gaps(self) -> set[str]:
        values, gaps = (
            {term.column for term in self.terms if term.role == role}
            for role in ("value", "missing")
        )
        return values - gaps

    def mixture(self, preparation: Preparation, fitting: bool) -> tuple[np.ndarray, np.ndarray]:
        """A matrix and constants that turn these terms into those of `preparation`."""
        constants = np.zeros(len(preparation.terms))
        mixture = np.zeros((len(self.terms), len(constants)))
        places: dict[tuple[str, str], list[int]] = {}
        for at, term in enumerate(self.terms):
            places.setdefault((term.column, term.role), []).append(at)
        for at, term in enumerate(preparation.terms):
            gap, origin = places.get((term.column, "missing"), []), 0.0
            if term.role == "value":
                (value,) = places[term.column, "value"]
                origin = self.terms[value].centre
                mixture[value, at] = 1 / term.scale
                mixture[gap, at] = (term.fill - origin) / term.scale
            elif term.role == "missing":
                mixture[gap, at] = 1 / term.scale
            constants[at] = (origin - term.centre) / term.scale
        for name, run in preparation.level_runs:
            own, lookup = places.get((name, "level"), []), preparation.lookup(name, run, fitting)
            constants[run] = unseen = lookup[:, -1]
            seen = np.array([self.terms[at].slot for at in own], int)
            mixture[own, run.start : run.stop] = lookup[:, seen].T - unseen
        return mixture, constants
