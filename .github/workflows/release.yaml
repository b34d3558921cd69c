name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: write

concurrency: release

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false

      - name: Check that the tag is the Makefile's VERSION
        run: |
          if [ "$GITHUB_REF_NAME" != "$(make -s version)" ]; then
            echo "::error::The Makefile says $(make -s version): set VERSION to $GITHUB_REF_NAME, commit, and tag again."
            exit 1
          fi

      - run: .ci/run
      - run: make dist
      - run: make manifest

      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.tar.gz dist/*.zip dist/checksums.txt

      - name: Install each published archive with krew
        run: |
          tools=$(make -s krew-tools)
          PATH="$tools:$PATH" validate-krew-manifest -manifest plugins/eks.yaml

      # krew follows the default branch, so this is the step that users see.
      - name: Update the index
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          mv plugins/eks.yaml "$RUNNER_TEMP/eks.yaml"
          git fetch --depth 1 origin "$BRANCH"
          git checkout --force --detach FETCH_HEAD
          install -D -m 644 "$RUNNER_TEMP/eks.yaml" plugins/eks.yaml
          git add plugins/eks.yaml
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit -m "Offer $GITHUB_REF_NAME through krew"
            git push origin "HEAD:$BRANCH"
          fi
