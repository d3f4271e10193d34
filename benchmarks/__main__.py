"""The four speed targets, each beside its baseline.

python -m benchmarks [PYTHON]   PYTHON has torch and transformers, for the decoding baseline
"""

import sys
from functools import partial

from benchmarks import decoding, nbval_run, startup, widget_latency

TARGETS = {
    "Widgets: 5 times faster than interact with matplotlib": widget_latency.main,
    "nbval: at most 1.5 times the baseline": nbval_run.main,
    "A second start: at most 1.3 times bare JupyterLab": startup.main,
    "Decoding: 4 times transformers, in a quarter of its memory": partial(decoding.main, *sys.argv[1:]),
}
for target, measure in TARGETS.items():
    print(f"\n{target}", flush=True)
    measure()  # type: ignore[operator]
