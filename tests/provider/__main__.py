import argparse
import contextlib

from tests.provider.server import Provider

parser = argparse.ArgumentParser(prog="python -m tests.provider", description="A test double.")
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--latency", type=float, default=0, help="seconds before each reply")
parser.add_argument(
    "--reroll", action="store_true", help="reword all of a reply to a changed prompt"
)
arguments = parser.parse_args()

with Provider(arguments.port, arguments.latency, record=False, reroll=arguments.reroll) as provider:
    print(f"Serving {provider.url}", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        provider.serve_forever()
