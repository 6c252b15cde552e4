"""python -m vitrail.model.engines.compiler FOLDER ARCHITECTURE SOURCE_TOKENS TARGET_TOKENS"""

import json
import sys
from pathlib import Path

from vitrail.model.engines.compiler.export import export_graphs
from vitrail.model.network.design import Design, architecture_from

if __name__ == "__main__":
    folder, architecture, source_tokens, target_tokens = sys.argv[1:]
    design = Design(architecture_from(json.loads(architecture)), int(source_tokens), int(target_tokens))
    for name, graph in export_graphs(design).items():
        Path(folder, f"{name}.onnx").write_bytes(graph)
