"""A cell of a new row means what it meant in the training table, or it is refused."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from earnkeep import InputError, Model, analyze
from earnkeep.cli import main
from earnkeep.reading.read import read_blocks

NUMBERS = np.arange(1, 121) % 28 + 1
DECIMAL_COMMAS = [f"{n},5" for n in NUMBERS[::-1]]


@pytest.fixture
def trained(tmp_path):
    """A model, from a file whose column `x` has these cells, and whose target is their effect."""

    def train(cells, effects, name="x", **others):
        table = pd.DataFrame({name: cells, **others, "y": effects})
        table.to_csv(tmp_path / "t.csv", sep=";", index=False)
        found = analyze(tmp_path / "t.csv", "y", columns=[name], family="normal", transform="none")
        found.model.save(tmp_path / "model.json")
        return Model.load(tmp_path / "model.json")

    return train


@pytest.fixture
def predict(tmp_path):
    def predict(model, text):
        (tmp_path / "new.csv").write_text(text)
        return (
            model.predict(next(read_blocks(tmp_path / "new.csv")))["prediction"].round(4).tolist()
        )

    return predict


def test_the_decimal_mark_is_remembered(trained, predict):
    model = trained([f"{n}.500" for n in NUMBERS], NUMBERS * 1000 + 500, other=DECIMAL_COMMAS)
    assert predict(model, "x;note\n3.551;a\n") == [3551]
    assert predict(model, "x,note\n3.551,a\n0.25,b\n") == [3.551, 0.25]  # it shows its own
    for contrary in ("x,note\n3.551,a\n", "x;other\n3.551;0.25\n"):
        with pytest.raises(InputError, match=r"could be 3\.551 or 3551"):
            predict(model, contrary)
    assert predict(trained(NUMBERS / 8, NUMBERS), "x;note\n2.125;a\n") == [17]


def test_a_lone_mark_for_a_gap_is_a_gap(trained, predict):
    model = trained(NUMBERS, NUMBERS)
    assert predict(model, "x,note\n-,a\n") == predict(model, "x,note\n,a\n")


def test_points_do_not_overrule_a_remembered_order_of_day_and_month(trained, predict):
    model = trained([f"01.{n:02}.2024" for n in NUMBERS], NUMBERS)
    with pytest.raises(InputError, match="the day or the month first"):
        predict(model, "x,note\n01.02.2024,a\n")


@pytest.mark.parametrize(("spelling", "day"), [("{}/01/2024", 32), ("01/{}/2024", 2)])
def test_the_order_of_day_and_month_is_remembered(trained, predict, spelling, day):
    model = trained([spelling.format(n) for n in NUMBERS], NUMBERS)
    assert predict(model, "x,note\n01/02/2024,a\n") == [day]


@pytest.mark.parametrize(
    ("unit", "taken", "refused"),
    [
        ("%", ["9%", "9 %"], ["0.09", "9"]),
        ("", ["9", "$9"], ["9%", "9 million,a\n8 million"]),
        (" kg", ["9", "9kg"], ["9 lb"]),
        (" crates", ["9", "9 crates"], ["9 kg"]),
    ],
)
def test_another_unit_is_refused(trained, predict, unit, taken, refused):
    model = trained([f"{n}{unit}" for n in NUMBERS], NUMBERS)
    for cell in taken:
        assert predict(model, f"x,note\n{cell},a\n") == [9]
    for cell in refused:
        with pytest.raises(InputError, match="but the model was fitted on"):
            predict(model, f"x,note\n{cell},a\n")


def test_a_level_means_the_same_whatever_the_other_rows_hold(trained, predict):
    effects = {"1.1": 1, "1.10": 2, "2.0": 3, "EV": 4, "Hy": 5, "Gas": 6}
    model = trained(list(effects) * 20, list(effects.values()) * 20)
    for cell, effect in (effects | {"2": 3}).items():
        assert predict(model, f"x,note\n{cell},a\n") == [effect]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("low", [f"-{n} °C" for n in NUMBERS]), ("x", [("+ve", "-ve")[n % 2] for n in NUMBERS])],
)
def test_the_output_can_be_predicted_again(trained, tmp_path, capfd, name, cells):
    effects = NUMBERS if name == "low" else NUMBERS % 2
    trained(cells, effects, name)
    for _ in range(2):
        main(["predict", str(tmp_path / "model.json"), str(tmp_path / "t.csv")])
        (tmp_path / "t.csv").write_text(printed := capfd.readouterr().out)
    priced = pd.read_csv(io.StringIO(printed), sep=";", decimal=",")
    for column in ("earlier_prediction", "prediction"):
        np.testing.assert_allclose(priced[column], effects, atol=1e-9)


def test_one_row_must_be_a_table_too(trained):
    with pytest.raises(InputError, match="should be a DataFrame, not a dict"):
        trained(NUMBERS, NUMBERS).predict({"x": 1})


def test_odd_cells_are_read_as_the_run_read_them(trained, predict):
    model = trained(NUMBERS - 26, NUMBERS - 26)
    assert [predict(model, f"x,note\n{cell},a\n") for cell in ("2+", "25-")] == [[2], [-25]]
    assert predict(model, "x,note\nrotary,a\n") == predict(model, "x,note\n,a\n")
    with pytest.raises(InputError, match="should hold numbers"):
        predict(model, "x,note\nred,a\ngreen,a\nblue,a\n")


def test_every_row_is_predicted_even_a_total(trained, predict):
    rows = "".join(f"{n},a\n" for n in range(1, 7))
    assert predict(trained(NUMBERS, NUMBERS), f"x,note\n{rows}21,Total\n")[-2:] == [6, 21]


def test_the_century_and_durations_are_remembered(trained, predict):
    born = trained([f"1/31/{n + 5:02}" for n in NUMBERS * 3], NUMBERS * 3)
    assert predict(born, "x,note\n1/31/20,a\n")[0] == pytest.approx(15, abs=0.01)
    took = trained([f"1h {n}m" for n in NUMBERS], NUMBERS)
    assert predict(took, "x,note\n65m,a\n1:10:00,b\n") == [5, 10]


def test_a_workbooks_percentage_is_a_percentage(trained, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["x", "note"])
    book.active.append([0.09, "a"])
    book.active["A2"].number_format = "0.0%"
    book.save(tmp_path / "new.xlsx")
    model = trained([f"{n}%" for n in NUMBERS], NUMBERS)
    assert model.predict(next(read_blocks(tmp_path / "new.xlsx")))["prediction"][
        0
    ] == pytest.approx(9)


def test_a_level_may_come_as_a_number_of_any_width(trained):
    model = trained(["0,1", "1,5", "EV", "Gas"] * 30, [1, 2, 3, 4] * 30)
    predicted = model.predict(pd.DataFrame({"x": np.float32([0.1, 1.5])}))
    assert predicted["prediction"].tolist() == pytest.approx([1, 2])
