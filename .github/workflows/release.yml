# Tests and packages jess for Linux, Windows and macOS. A tag such as v0.2.0 also drafts a release of the archives.
# The scripts in .ci/release/ do the work, so each step can be run by hand.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The golden pictures come from Debian 12's lavapipe.
          - { system: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { system: windows-2025 }
          - { system: macos-15 }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Install ffmpeg on Windows
        if: runner.os == 'Windows'
        run: choco install --no-progress ffmpeg
      - name: Install ffmpeg on macOS
        if: runner.os == 'macOS'
        run: brew install ffmpeg
      - run: tests/run --no-fail-fast

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs the glibc that it was linked with, so this one is built on an older system than the runner.
          - { target: x86_64-unknown-linux-gnu, system: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { target: x86_64-pc-windows-msvc, system: windows-2025, extension: .exe }
          - { target: aarch64-apple-darwin, system: macos-15 }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: .ci/release/build
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/release/jess${{ matrix.extension }}
          if-no-files-found: error

  # The player is the same for every system, so it is built and tested once.
  package:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: examples/web/build-player target/player-files
      - name: Test the player in a browser
        run: JESS_CHROMIUM=$(command -v google-chrome) tests/web/run
      - uses: actions/download-artifact@v7
        with:
          pattern: "*-*-*"
          path: target/binaries
      - name: Package
        run: |
          for folder in target/binaries/*; do
            .ci/release/package "${folder##*/}" "$folder"/jess* target/player-files target/archives
          done
          cd target/archives
          sha256sum jess-* >SHA256SUMS
      - uses: actions/upload-artifact@v6
        with:
          name: archives
          path: target/archives
          if-no-files-found: error

  smoke:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          # This is the oldest Linux that the archive is for, and it has no Rust.
          - { target: x86_64-unknown-linux-gnu, system: ubuntu-24.04, container: "ubuntu:22.04" }
          - { target: x86_64-pc-windows-msvc, system: windows-2025 }
          - { target: aarch64-apple-darwin, system: macos-15 }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: archives
          path: archives
      - name: Install lavapipe
        if: runner.os == 'Linux'
        run: source .ci/packages && install_wanted lavapipe
      - run: .ci/release/smoke archives/jess-*-${{ matrix.target }}.*

  draft:
    if: github.ref_type == 'tag'
    needs: [test, smoke]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: archives
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [ ! -f "jess-${GITHUB_REF_NAME#v}-x86_64-unknown-linux-gnu.tar.gz" ]; then
            echo "::error::The tag $GITHUB_REF_NAME is not the version in Cargo.toml."
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "jess ${GITHUB_REF_NAME#v}" \
            --notes "CHANGELOG.md says what changed, and docs/platforms.md how to install." jess-* SHA256SUMS
