"""Home-made tables in CSV, TSV, Excel, JSON, JSON Lines and YAML. Start at `table_reader`.

A `table.Table` goes to `infer`, which alone guesses, and gives a `plan.Plan`. `apply` follows that.
The names that columns go by are in `vocabulary`.
"""
