"""Small valid inputs for each fuzz target. Run with a FOLDER, it writes them as FOLDER/TARGET/NUMBER."""

import io
import pickle
import sys
from pathlib import Path

import checkpoints
import numpy as np

RANGES = np.array([[-1, 0.5], [-0.5, 1]], "f4")


def pickles():
    loop = [1.5, -(2**70), b"bytes", {3}, (None, True)]
    loop.append(loop)
    info = {"info": {"electrode_info": [np.asfortranarray(RANGES), np.float64(2), [[1, 2], [3]]]}}
    return [pickle.dumps(value, protocol) for value in (loop, info) for protocol in (2, 5)]


def surrogates():
    layers = checkpoints.random_layers([2, 3, 1])
    smg = checkpoints.smg_checkpoint(layers, RANGES, [39.5], [-158, 158])
    buffers = checkpoints.state_dict(layers, "processor.model.raw_model.")
    buffers["processor.voltage_ranges"] = checkpoints.Tensor(RANGES)
    buffers["processor.amplification"] = checkpoints.Tensor([2.0])
    waves = {"input_data": {"offset": [0, 0.1], "amplitude": [1, 0.5]}, "clipping_value": [4, -4]}
    oldest = {**checkpoints.state_dict(layers, "model."), "info": {"data_info": waves}}
    facts = dict(voltage_ranges=str(RANGES.tolist()), amplification="[2]", clipping="[-9, 9]")
    return [
        checkpoints.safetensors_bytes(layers, **facts),
        checkpoints.torch_bytes(smg),
        *(checkpoints.torch_bytes(content, zipped=False) for content in (smg, buffers, oldest)),
    ]


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def arrays():
    table = np.arange(12.0).reshape(4, 3)
    configs = {"electrode_info": checkpoints.electrode_info(RANGES, [39.5], [-4, 4])}
    return [
        saved(np.save, table),
        saved(np.save, np.asfortranarray(table, "f4")),
        saved(np.savez, inputs=table[:, :2], outputs=table[:, 2:], sampling_configs=configs),
        saved(np.savez_compressed, inputs=table.astype("i4"), outputs=table[:, 0]),
    ]


def tables():
    texts = [
        "x0,x1,target\n0.5,-1e-3,1\n-1,1,0\n",
        '\ufeffA title\r\n\r\n"x0";"x1";"target";"a ""note"""\r\n0,5;1;yes;"two\r\nlines"\r\n1;2;no;\r\n',
        "# Input 0, Input 1, Output 0\n1.0e-02 2.0e-01 -3.5e+00\n2.0e-02 1.0e-01 1.5e+00\n",
        "1\t2\t3\r4\t5\t6",
    ]
    return [text.encode() for text in texts]


TARGETS = {"pickle": pickles, "surrogate": surrogates, "npy": arrays, "table": tables}


def write(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, seed in enumerate(TARGETS[target]()):
        paths.append(folder / str(number))
        paths[-1].write_bytes(seed)
    return paths


if __name__ == "__main__":
    for name in TARGETS:
        write(name, Path(sys.argv[1]) / name)
