"""Synthetic house listings, built to show the effects of the second lesson. No row is real."""

import numpy as np
import pandas as pd

# name: (share of the rows, effect on the price)
NEIGHBORHOODS = {
    "Downtown": (0.15, 5_000),
    "Eastgate": (0.14, 175_000),
    "Hillcrest": (0.14, -112_000),
    "Lakeview": (0.14, 118_000),
    "Northend": (0.14, -106_000),
    "Riverside": (0.15, -12_000),
    "Southgate": (0.14, 8_000),
}
PROPERTY_TYPES = {"apartment": -3_000, "townhouse": 0, "house": 4_000}
ENERGY_SHARES = [0.08, 0.12, 0.18, 0.22, 0.18, 0.13, 0.09]
CONDITIONS = {"poor": 0.1, "fair": 0.25, "good": 0.45, "excellent": 0.2}
GAPS = {"year_built": 0.07, "energy_rating": 0.1}


def listings(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)

    def normal(spread: float) -> np.ndarray:
        return random.normal(0, spread, rows)

    size = normal(1)  # area, rooms, bathrooms and the type of home all follow it
    area = (105 * np.exp(0.37 * size)).round(1)
    kind = np.digitize(size + normal(0.5), [-0.15, 0.5])
    # Larger homes lie further out, which hides what distance costs until area is known.
    distance = np.exp(1.85 + 0.145 * size + normal(0.45)).round(1)
    rooms = np.clip(np.round(area / 30 + normal(0.5)), 1, None)
    bathrooms = np.clip(np.round(0.42 * rooms + normal(0.31)), 1, None)
    year = random.integers(1930, 2024, rows)
    shares, premiums = zip(*NEIGHBORHOODS.values(), strict=True)
    neighborhood = random.choice(len(shares), rows, p=shares)
    energy = random.choice(len(ENERGY_SHARES), rows, p=ENERGY_SHARES)
    condition = random.choice(len(CONDITIONS), rows, p=list(CONDITIONS.values()))

    price = (
        135_000
        + 3_600 * area
        - 12_000 * distance
        + 300 * (year - 1975)
        + np.take(premiums, neighborhood)
        + np.take(list(PROPERTY_TYPES.values()), kind)
        - 3_500 * (energy - 3)
        + 15_000 * (condition - 2)
        + normal(68_000)
    )
    table = pd.DataFrame(
        {
            "price": np.maximum(price, 25_000).round(-2),
            "area_sqm": area,
            "year_built": year,
            "distance_km": distance,
            "rooms": rooms,
            "bathrooms": bathrooms,
            "neighborhood": np.take(list(NEIGHBORHOODS), neighborhood),
            "property_type": np.take(list(PROPERTY_TYPES), kind),
            "energy_rating": np.take(list("ABCDEFG"), energy),
            "condition": np.take(list(CONDITIONS), condition),
        }
    )
    for column, share in GAPS.items():
        table[column] = table[column].mask(random.random(rows) < share)
    # Only homes of ordinary size lack an area, so that rooms cannot improve on its median.
    table["area_sqm"] = table["area_sqm"].mask((abs(size) < 0.5) & (random.random(rows) < 0.1))
    return table.convert_dtypes()
