"""A file with the awkward traits of real data trains with the default settings."""

import numpy as np
from data_files import read

from labkit.training.settings import Settings
from labkit.training.trainer import train


def test_a_constant_feature_a_lone_sample_and_unlike_scales_train_and_classify(tmp_path):
    centres = {"low": (1e6, 1e-6), "high": (3e6, 1e-6), "lone": (2e6, 5e-6)}
    noise = 1 + 0.05 * np.random.default_rng(0).normal(size=(21, 2))
    classes = ["low", "high"] * 10 + ["lone"]
    rows = zip(noise * [centres[name] for name in classes], classes, strict=True)
    content = "same,big,small,class\n" + "".join(f"0.1,{a},{b},{name}\n" for (a, b), name in rows)
    run = train(read(content.encode(), "own.csv"), Settings())
    new = tmp_path / "new.txt"
    new.write_text("".join(f"0.1 {a} {b}\n" for a, b in centres.values()), encoding="utf-8")
    assert (run.stop, run.wrong) == ("epsilon", 0)
    assert list(run.classify(new)) == list(centres)
