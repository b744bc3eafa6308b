#!/bin/sh
# Double-click on macOS. It installs uv, Python and Kaoju's libraries if they are missing, and opens the workbench.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
PATH="$PATH:$root/.uv/bin"

if ! command -v uv >/dev/null; then
    curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$root/.uv/bin" sh
    command -v uv >/dev/null || { echo "uv could not be installed. Check the network, and try again." >&2 && exit 1; }
fi

# The typesetter, pandoc, is built for Intel's processors.
if [ "$(uname -sm)" = "Darwin arm64" ] && ! arch -x86_64 /usr/bin/true 2>/dev/null; then
    softwareupdate --install-rosetta || true
fi

# Projects are kept apart from the program, so that a newer one can replace it.
mkdir -p "$HOME/Kaoju-projects"
cd "$HOME/Kaoju-projects"
# The libraries that read scans are not built for every computer.
uv sync --project "$root" --no-dev --inexact --extra ocr || echo "Going on without reading scans." >&2
exec uv run --project "$root" --no-dev kaoju open
