"""Files as people save them, turned into checked records.

`documents` and `sheets` turn bytes into data, `records` checks data against the model's types, and
`values` reads a single value. Settings start at `settings_file`, and typed forms at `forms`.
"""
