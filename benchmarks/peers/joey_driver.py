"""JoeyNMT: one epoch of training, as its own log times it."""

import json
import re
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
side = {"level": "word", "lowercase": False, "max_length": 100, "voc_file": str(folder / "vocabulary.txt")}
embeddings = {"embedding_dim": 384}
config = {
    "name": "peer",
    "joeynmt_version": "2.3.0",
    "model_dir": str(folder / "joeynmt"),
    "use_cuda": False,
    "data": {
        "train": str(folder / "train"),
        "dev": str(folder / "dev"),
        "dataset_type": "plain",
        "src": {"lang": "en", **side},
        "trg": {"lang": "fr", **side},
    },
    "testing": {"beam_size": 1},
    "training": {
        "optimizer": "adam",
        "learning_rate": 0.001,
        "scheduling": "exponential",
        "clip_grad_norm": 1.0,
        "batch_size": 3000,
        "batch_type": "token",
        "normalization": "tokens",
        "shuffle": False,  # it has no length buckets, so the file is sorted
        "epochs": 1,
        "logging_freq": 10**6,
        "validation_freq": 10**6,
        "overwrite": True,
    },
    "model": {
        "tied_embeddings": True,
        "tied_softmax": True,
        "encoder": {
            "type": "recurrent",
            "rnn_type": "gru",
            "embeddings": embeddings,
            "hidden_size": 448,
            "bidirectional": True,
            "num_layers": 2,
            "dropout": 0.1,
        },
        "decoder": {
            "type": "recurrent",
            "rnn_type": "gru",
            "embeddings": embeddings,
            "hidden_size": 384,
            "attention": "bahdanau",
            "hidden_dropout": 0.1,
        },
    },
}
(folder / "joeynmt.yaml").write_text(json.dumps(config))
command = [sys.executable, "-m", "joeynmt", "train", str(folder / "joeynmt.yaml"), "--skip-test"]
log = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout
epoch = re.search(r"num\. of tokens: (\d+), ([\d.]+)\[sec\]", log)
if epoch is None:
    sys.exit(log)
print(int(epoch[1]) / float(epoch[2]))
