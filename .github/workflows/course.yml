# Tests on three systems, and publishes the website from main. See docs/publishing.md.
name: Course

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      INSTALLER: pip
      REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # the sweeps read the first release from the history
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make lint
      - run: make site PRECOMPILE=1
      - run: make test
      - run: make sweeps
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site/_build/html
      - uses: actions/upload-artifact@v7
        with:
          name: colab
          path: site/_build/colab
          if-no-files-found: error

  # A failure here fails the run, but does not hold back the site, which is built on Linux.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pytest -n 2 -m "not slow"

  # The only job that may write. It installs nothing.
  publish:
    needs: linux
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency: publish
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: colab
          path: site/_build/colab
      - name: Push the copies that the Colab buttons open
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          sh tools/push_colab.sh
      - id: pages
        uses: actions/deploy-pages@v5
