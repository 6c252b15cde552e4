"""The page's ES modules as one script, for a file that can fetch nothing.

This is no general bundler. It knows what the page's modules use: named imports of relative paths, and exported
declarations, with no cycles.
"""

import json
import posixpath
import re
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|(?:async )?function) (\w+))", re.MULTILINE)
_UNFIT = re.compile(r"^(?:import|export)\b.*|</script|<!--", re.MULTILINE | re.IGNORECASE)


def bundle(folder: Path, entry: str) -> str:
    """Each module becomes a function that returns its exports, after those that it imports."""
    done: dict[str, str] = {}

    def add(name: str) -> None:
        def imported(match: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
            if other not in done:
                add(other)
            return f"const {match[1].replace(' as ', ': ')} = modules[{json.dumps(other)}];"

        source = _IMPORT.sub(imported, (folder / name).read_text(encoding="utf-8"))
        exports = ", ".join(match[2] for match in _EXPORT.finditer(source))
        source = _EXPORT.sub(r"\1", source)
        if unfit := _UNFIT.search(source):
            raise ValueError(f"{name} has {unfit[0]!r}, which cannot go in an inline script.")
        done[name] = f"modules[{json.dumps(name)}] = (() => {{\n{source}return {{ {exports} }};\n}})();\n"

    add(entry)
    return "const modules = {};\n" + "".join(done.values())
