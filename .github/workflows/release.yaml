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

      - name: Check that the manifest will point at this repository
        run: |
          if [ "$(make -s download-url)" != "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME" ]; then
            echo "::error::The Makefile's DOWNLOAD_URL is not this repository's release: set it so, or publish by hand as docs/install.md says."
            exit 1
          fi

      - run: .ci/run
      - run: make dist
      - run: make manifest

      # A rerun builds the same bytes, and the next step checks that.
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.tar.gz dist/*.zip dist/checksums.txt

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
          offered=$(sed -n 's/^  version: //p' plugins/eks.yaml 2>/dev/null || true)
          if [ "$(printf '%s\n' "$offered" "$GITHUB_REF_NAME" | sort -V | tail -n 1)" != "$GITHUB_REF_NAME" ]; then
            echo "::notice::The index stays at $offered, which is later."
            exit 0
          fi
          install -D -m 644 "$RUNNER_TEMP/eks.yaml" plugins/eks.yaml
          git add plugins/eks.yaml
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit -m "Offer $GITHUB_REF_NAME through krew"
            git push origin "HEAD:$BRANCH"
          fi
