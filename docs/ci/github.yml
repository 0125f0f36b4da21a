# Save as .github/workflows/release.yml. docs/pipeline.md lists the secrets and environments that it needs.
# - Limit every environment to the default branch.
# - A pull request from a fork gets no secrets, so it cannot be checked.
# - If `note` fails, the release is live and the register does not say so. Run that job again.
name: Release

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

# One release at a time, so the archive has one writer. Pull requests only read it, and do not wait.
concurrency:
  group: ${{ github.event_name == 'pull_request' && github.ref || 'archive' }}
  cancel-in-progress: false
  # Only one release can wait: a newer one cancels it. The next line lets more wait, but actionlint 1.7.12 rejects it.
  # queue: max

defaults:
  run:
    shell: bash # stops at the first command that fails, also in a pipe

env:
  SYSTEM: support-router
  ARTIFACT: router.model
  TOOL_SOURCE: ${{ vars.TOOL_SOURCE }}
  RELEASERECORD_TRUST: releases/trust.yaml

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - &checkout
        uses: actions/checkout@v5
        with:
          persist-credentials: false
      - &install
        name: Install
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          pipx install "$TOOL_SOURCE"
      - &clone
        name: Fetch the trust file and the archive
        env:
          RELEASES_URL: ${{ secrets.RELEASES_URL }}
        run: git clone --quiet -c user.name="Release pipeline" -c user.email=ci@example.invalid "$RELEASES_URL" releases
      - name: Check the evidence
        run: releaserecord check bundle.yaml --archive releases/archive --format markdown >> "$GITHUB_STEP_SUMMARY"

  build:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    environment: issuer
    steps:
      - *checkout
      - *install
      - *clone
      - name: Build the record, and archive it whatever its verdict
        env: &key
          RELEASERECORD_KEY: ${{ secrets.RELEASERECORD_KEY }}
        run: |
          verdict=0
          releaserecord build bundle.yaml --out record --archive releases/archive || verdict=$?
          if [ "$verdict" != 0 ] && [ "$verdict" != 4 ]; then exit "$verdict"; fi
          releaserecord archive add record --archive releases/archive
          git -C releases add archive
          git -C releases commit --quiet -m "Add an attempt"
          git -C releases push --quiet
          exit "$verdict"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: built
          path: record
          include-hidden-files: true

  sign-off:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        role: [product, safety]
    environment: ${{ matrix.role }} # waits for one of its reviewers, and only then gives out its key
    permissions:
      actions: read
    env:
      ROLE: ${{ matrix.role }}
    steps:
      - *install
      - *clone
      - &built
        uses: actions/download-artifact@v7
        with:
          name: built
          path: record
      - name: Ask who approved
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/approvals" |
            jq 'map(select(any(.environments[]; .name == env.ROLE)))' > reviews.json
          jq --exit-status 'length > 0 and all(.state == "approved")' reviews.json
      - name: Sign for them
        env: *key
        run: |
          jq --raw-output 'map("--for=" + .user.login) | unique[]' reviews.json > reviewers
          mapfile -t reviewers < reviewers
          comment=$(jq --raw-output 'map(.comment) | join(" ")' reviews.json)
          cp record/record.pdf "$ROLE.pdf"
          releaserecord approve "$ROLE.pdf" --role "$ROLE" --decision approve "${reviewers[@]}" --comment="$comment" \
            --archive releases/archive
      - uses: actions/upload-artifact@v6
        with:
          name: signed-${{ matrix.role }}
          path: ${{ matrix.role }}.pdf

  collect:
    needs: sign-off
    runs-on: ubuntu-24.04
    environment: issuer
    steps:
      - *install
      - *clone
      - *built
      - uses: actions/download-artifact@v7
        with:
          pattern: signed-*
          path: signed
          merge-multiple: true
      - name: Collect the sign-offs, and archive them
        env: *key
        run: |
          releaserecord collect record signed/*.pdf --archive releases/archive
          releaserecord archive add record --archive releases/archive
          git -C releases add archive
          git -C releases commit --quiet -m "Add the sign-offs"
          git -C releases push --quiet
      - uses: actions/upload-artifact@v6
        with:
          name: collected
          path: record
          include-hidden-files: true

  # This job runs the releasing team's own script, so it has no key and cannot write to the archive.
  deploy:
    needs: collect
    runs-on: ubuntu-24.04
    environment: production
    steps:
      - *checkout
      - *install
      - *clone
      - &collected
        uses: actions/download-artifact@v7
        with:
          name: collected
          path: record
      - name: Deploy only what is cleared
        run: |
          releaserecord verify record --archive releases/archive --system "$SYSTEM" --artifact "$ARTIFACT"
          ./deploy

  note:
    needs: deploy
    runs-on: ubuntu-24.04
    environment: issuer
    steps:
      - *install
      - *clone
      - *collected
      - name: Note that it is live
        env: *key
        run: |
          releaserecord archive event record --what deployed --comment "Run $GITHUB_RUN_ID of $GITHUB_REPOSITORY" \
            --archive releases/archive
          git -C releases add archive
          git -C releases commit --quiet -m "Note a deployment"
          git -C releases push --quiet
