name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu's apt has Chromium only as a snap.
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: bash .ci/run
