"""JoeyNMT: an epoch of training, or an untrained network made to write 1.2 tokens for each that it reads."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import torch
from joeynmt.batch import Batch
from joeynmt.model import build_model
from joeynmt.search import search
from joeynmt.vocabulary import Vocabulary

folder, task = Path(sys.argv[1]), sys.argv[2]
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


def train() -> float:
    """As its own log times it."""
    (folder / "joeynmt.yaml").write_text(json.dumps(config))
    command = [sys.executable, "-m", "joeynmt", "train", str(folder / "joeynmt.yaml"), "--skip-test"]
    log = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout
    epoch = re.search(r"num\. of tokens: (\d+), ([\d.]+)\[sec\]", log)
    if epoch is None:
        sys.exit(log)
    return int(epoch[1]) / float(epoch[2])


def decode(lines: str, size: int, beam: int) -> float:
    specials = SimpleNamespace(sep_token=None, sep_id=None, lang_tags=[])
    for index, name in enumerate(("unk", "pad", "bos", "eos")):
        vars(specials).update({f"{name}_token": f"<{name}>", f"{name}_id": index})
    vocabulary = Vocabulary((folder / "vocabulary.txt").read_text().split(), specials)
    model = build_model(config["model"], vocabulary, vocabulary).eval()
    texts = (folder / f"{lines}.ids").read_text().splitlines()
    sources = sorted(([*map(vocabulary.lookup, text.split())] for text in texts), key=len, reverse=True)

    def translate(group: list[list[int]]) -> int:
        lengths = torch.tensor([len(source) for source in group])
        padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(source) for source in group], True, specials.pad_id)
        places, steps = torch.arange(len(group)), round(1.2 * lengths.float().mean().item())
        batch = Batch(padded, lengths, None, None, None, places, padded.device, specials.pad_id, specials.eos_id, False)
        search(model, batch, steps, beam, 1.0, min_output_length=steps)
        return steps * len(group)

    translate(sources[-2:])
    start = time.perf_counter()
    tokens = sum(translate(sources[first : first + size]) for first in range(0, len(sources), size))
    return tokens / (time.perf_counter() - start)


if task == "training":
    print(train())
else:
    size, beam, threads = map(int, sys.argv[3:])
    torch.set_num_threads(threads)
    print(decode(task, size, beam))
