"""Basic Pitch on one thread, for `benchmarks.notes` to run in Basic Pitch's own environment.

For each recording named on standard input, prints the CPU seconds that its notes took.
"""

import contextlib
import json
import sys
import time

import librosa
import onnxruntime
from basic_pitch import FilenameSuffix, build_icassp_2022_model_path
from basic_pitch.inference import Model, predict


def main() -> None:
    weights, options = build_icassp_2022_model_path(FilenameSuffix.onnx), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = Model(weights)
    model.model = onnxruntime.InferenceSession(str(weights), options)
    for line in sys.stdin:
        began = time.process_time()
        librosa.load(line.strip(), sr=None)
        read = time.process_time()
        with contextlib.redirect_stdout(None):
            predict(line.strip(), model)
        figures = {"total_s": time.process_time() - read, "reading_s": read - began}
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
