"""Shows this environment's torch and CUDA to the given one, which then need not unpack those gigabytes again.

Nothing else is lent, so a dependency that pyproject.toml forgets is still missed there.
"""

import sys
import sysconfig
from pathlib import Path

borrower = Path(sys.argv[1]).absolute()
ours, theirs = (Path(sysconfig.get_path("platlib", vars={"platbase": each})) for each in (sys.prefix, borrower))
# The links lie outside its site-packages, so its pip never writes through them.
lent = borrower / "lent"
lent.mkdir()
for path in ours.iterdir():
    if path.name.startswith(("torch", "functorch", "triton", "nvidia", "cuda")):
        (lent / path.name).symlink_to(path)
(theirs / "lent.pth").write_text(f"{lent}\n", encoding="utf-8")
