# Every setting is optional. File names are relative to this file.
title: Eval reports

# Where the site is published. Links in release notes start with it.
# site_url: https://example.github.io/project/

# The folder of result files and their reviews.
# runs: runs

# A GitHub Pages site is public, even from a private repository. Well-known key shapes are always
# masked; add your own patterns, and the environment variables whose values must never show.
# redact:
#   patterns: ['customer-\d{6}']
#   env: [INTERNAL_API_TOKEN]

# How much of each result goes on the site. The Action publishes from a private repository only
# once text is set.
# publish:
#   text: failures     # all, failures or numbers
#   traces: 20         # keep the traces of this many recent runs

# What decides between ship, investigate and fix first, beside each item's own record.
# target: 0.9          # the pass rate to reach
# margin: 0.05         # the smallest drop in pass rate that matters
# critical: [adversarial]
# owners:
#   default: eval team
