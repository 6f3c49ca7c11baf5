# Builds the binaries, the VS Code packages and the playground. A tag puts them in a draft release.
name: Release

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
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x64, program: memssa }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64, program: memssa }
          - { runner: macos-14, platform: darwin-arm64, program: memssa }
          - { runner: windows-2022, platform: win32-x64, program: memssa.exe }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: memssa-${{ matrix.platform }}
      PROGRAM: ${{ matrix.program }}
    steps:
      # The examples and the graph's script are embedded byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm ci && mkdir out
      - run: npm run package-extension -- --out "out/$NAME.vsix"
      - run: |
          "target/release/$PROGRAM" why docs/examples/brighten.ll:35 | grep -F "MemoryUse(1)"
      - run: tar -czf "out/$NAME.tar.gz" LICENSE -C target/release "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.platform }}", path: out }

  web:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: npm ci && mkdir out
      - run: npm run package-extension -- --universal --out out/memssa-universal.vsix
      - run: npm run playground && tar -czf out/memssa-playground.tar.gz -C target playground
      - uses: actions/upload-artifact@v4
        with: { name: web, path: out }

  release:
    if: github.ref_type == 'tag'
    needs: [native, web]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: out, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" out/*
        env:
          GH_TOKEN: ${{ github.token }}
