"""Other tools' formats and our own, a module or a package each. `registry` lists them."""
