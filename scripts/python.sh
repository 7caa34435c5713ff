#!/usr/bin/env bash
# Sourced by the scripts that need Python packages. It works in Git Bash on Windows too.

# Takes a folder for a virtual environment and what pip should install in it, and puts it first on the PATH.
use_environment() {
  local python=python3 programs=bin
  [ "${OS:-}" != Windows_NT ] || python=python programs=Scripts
  [ -d "$1/$programs" ] || "$python" -m venv "$1"
  PATH=$(cd "$1/$programs" && pwd):$PATH
  python -m pip install --quiet --disable-pip-version-check "${@:2}"
}
