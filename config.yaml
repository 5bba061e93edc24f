# Every seed and row count of earnkeep. Top-level settings are the defaults of every dataset,
# and a dataset may set any of them again. docs/config.md explains each.

run: null                     # datasets to build; null builds each one whose file is at hand

# Rows
split:
  test: 0.2
  validation: 0.25
  seed: 42
  by: null                    # columns that name groups
  order: null                 # a column of times
  independent: false          # true: look for no copies and no groups
megabytes_per_job: 1000       # the pass over a larger table is cut into jobs
study_rows: 20000             # ladder studies, halves, folds and resamples use at most this many

# The target
family: null                  # normal, binary or count; null: worked out from the target
positive: null                # the level of a yes/no target whose probability is predicted
weight: null                  # a column of sampling or importance weights
exposure: null                # a column that a count is proportional to
transform: null               # null: the scale is chosen; none: as it is; log: its logarithm

# Columns
read:                         # null: worked out from the file
  separator: null
  quotes: null
  decimal: null
  encoding: null
  sheet: null
  header_row: null            # 0: the file has no header
  skip_rows: 0                # under the header
  day_first: null
  missing: ["", NA, N/A, n/a, NaN, nan, "NULL", "null", "#N/A"]
columns: null                 # the candidates; null is all but `drop` and the target
drop: []
keep: []                      # in every model
numeric: []                   # these three override the inferred kind
nominal: []
ordinal: {}
derived: {}                   # name: formula; a candidate only if `columns` or `keep` lists it
match_case: false             # true: "Aa" and "AA" are different levels
min_level_rows: 5             # no weight rests on fewer rows than this
max_levels: 100               # of a column, the commonest that can get a weight

# Choosing a model
decisions:
  main: {}                    # the recommended choice: forward selection under the rule `screened`
shapes: [curves, pairs]       # what `screened` may use beyond straight lines and levels
min_gain: 0.001               # the least share of the variation for which it keeps a column
noise_q: 0.05                 # the level of the noise bar
whole_columns: true           # forward, backward and best_subset take a column's terms together
subset_nodes: 10000000        # the budget of the exact search
cross_validation: {folds: 5, repeats: 5, enough_rows: 2000, seed: 5}

# Judging it
resamples: {count: 20, share: 0.75, seed: 13}
thresholds: {twin: 0.8, negligible: 0.005, leak: 0.95, shortlist: 0.98}
score: {draws: 1000, seed: 17, enough_test_rows: 100}

# Sweeps
rows: [200, 400, 800, 1200, 1600, all]  # fit rows; a count above those there are is left out
repeats: 10                   # samples of each row count; `all` has one
sample_seed: 42               # repeat r uses sample_seed + r
repeats_per_job: 100          # lower it to spread repeats over a cluster
sweep_validation_rows: 20000  # a sweep scores on at most this many
selectors: [kbest, forward]   # those swept in k_curve.csv
curve_terms: null             # a per-k curve ends at this many terms; null: see docs/experiments.md#bounds
noise: {columns: 100, counts: [0, 10, 25, 50, 100], seed: 42, tolerable_cost: 0.05}
leak: {k: 20}
base: null                    # the model that noise is added to; null: the first three forward
offers: {}                    # name: [columns or globs], each judged beside the rest

# The other studies
ladder: null                  # columns for the ladder, junk, noise-bar and subsets studies
junk: {draws: 200, columns: 15, seed: 3}
noise_bar: {draws: 500, seed: 11}
twins: null                   # name: [columns]; null: the sets that are detected
halves: {splits: 10, seed: 0}
examples: []                  # rows that every decision prices

figures: {themes: [light]}    # light, dark or both

datasets:
  # Real house sales; see data/README.md.
  ames:
    path: data/ames.csv
    target: price
    drop: [Order, PID]
    nominal: [MS.SubClass]
    ordinal:
      Exter.Qual: &grades [Po, Fa, TA, Gd, Ex]
      Exter.Cond: *grades
      Bsmt.Qual: *grades
      Bsmt.Cond: *grades
      Heating.QC: *grades
      Kitchen.Qual: *grades
      Fireplace.Qu: *grades
      Garage.Qual: *grades
      Garage.Cond: *grades
      Pool.QC: *grades

  # Synthetic listings that stand in for the second lesson's. With the lesson's own file, give
  # its `path` in place of `synthetic`.
  listings:
    synthetic: {rows: 3000, seed: 7}
    target: price
    min_level_rows: 1         # as in the lesson, every level gets a weight
    columns: [area_sqm, year_built, distance_km, rooms, bathrooms,
              neighborhood, property_type, energy_rating, condition]
    ordinal: {condition: [poor, fair, good, excellent]}
    base: [area_sqm, distance_km]
    ladder: [area_sqm, distance_km, rooms]
    derived:
      area_sqft: 10.7639 * area_sqm
      whole_sqft: round(10.7639 * area_sqm)
      sqm_per_room: area_sqm / rooms
    twins:
      alone: [area_sqm]
      with_distance: [area_sqm, distance_km]
      exact: [area_sqm, area_sqft]
      whole_feet: [area_sqm, whole_sqft]
      size: [area_sqm, rooms, bathrooms]
      folded: [area_sqm, sqm_per_room]
    decisions:
      how_many: {selectors: [kbest], rule: best}
      vendor: {selectors: [kbest], rule: best, rows: 800, noise: true,
               k: [10, 20, 30, 40, 60, 80, 100, 126]}
      sellers_page: {selectors: [kbest, rfe], rule: best, k: [5]}
    examples:
      - &flat {area_sqm: 85, year_built: 1995, distance_km: 3, rooms: 3, bathrooms: 1,
               neighborhood: Downtown, property_type: apartment, energy_rating: C, condition: good}
      - {<<: *flat, neighborhood: Riverside}
      - {<<: *flat, neighborhood: Southgate}
      - {<<: *flat, neighborhood: Eastgate}

  # The first lesson's 200 markets. Fetch them once: snakemake -j8 --config 'run=[advertising]'
  advertising:
    path: data/advertising.csv
    url: https://www.statlearning.com/s/Advertising.csv
    target: sales
    split: {test: 0}
    ladder: [TV, radio, newspaper]
