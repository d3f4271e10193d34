name: course

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  notebooks:
    name: nbval and the solved lessons, on recordings
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python start.py test notebooks tests/lessons tests/test_exercises.py

  live:
    name: each lesson's claims, on the live model
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ~/.cache/llm-course/models
          key: models-${{ hashFiles('helpers/model/catalog.py', 'helpers/model/convert.py') }}
      - run: python start.py prepare
      - run: python start.py test tests/lessons
        env:
          COURSE_ANSWERS: live
