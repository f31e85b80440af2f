"""Finding and masking secrets. Start at `masker`.

`secrets` finds them in a text, by their shape (`key_shapes`) or by the name in front of them
(`named_secrets`). `surroundings` finds home folders and environment variables.
"""
