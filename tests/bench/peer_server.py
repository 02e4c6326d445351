"""Runs in the peers' environment. Reads a JSON request a line, and answers with seconds."""

import contextlib
import functools
import itertools
import json
import sys
import time
import warnings
from unittest import mock

import numpy as np
import peer_network
import torch
from workload import CONTROLS, CRITERIA, GENOMES, INPUTS, NODE_INPUTS, PARTITION, TASKS, Network

load = functools.cache(Network)


def torch_model(network):
    modules = []
    for weight, bias in network.layers:
        layer = torch.nn.Linear(*reversed(weight.shape))
        layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
        modules += [layer, torch.nn.ReLU(inplace=True)]
    return torch.nn.Sequential(*modules[:-1]).eval()


@functools.cache
def torch_forward(network, threads):
    model = torch_model(network)
    return lambda volts: model(torch.from_numpy(volts)).numpy()


@functools.cache
def onnx_forward(network, threads):
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes, weights, name = [], [], "volts"
    for k, (weight, bias) in enumerate(network.layers):
        if k > 0:
            nodes.append(helper.make_node("Relu", [name], [name := f"relu{k}"]))
        nodes.append(helper.make_node("Gemm", [name, f"w{k}", f"b{k}"], [name := f"y{k}"], transB=1))
        weights += [numpy_helper.from_array(weight, f"w{k}"), numpy_helper.from_array(bias, f"b{k}")]
    first = helper.make_tensor_value_info("volts", TensorProto.FLOAT, [None, network.widths[0]])
    last = helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, network.widths[-1]])
    graph = helper.make_graph(nodes, "surrogate", [first], [last], weights)
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return lambda volts: session.run(None, {"volts": volts})[0]


def time_calls(call, seconds):
    began, done = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        call()
        done += 1
    return spent / done


@torch.inference_mode()
def forward(network, task, threads, engine, seconds, currents):
    """One batch that is ready-made; the amplification is left out of the timing."""
    run = {"torch": torch_forward, "onnxruntime": onnx_forward}[engine](network, threads)
    batches = itertools.cycle([network.volts(controls, task) for controls in network.controls()])
    (run(next(batches)).astype(float) * network.amplification).tofile(currents)
    time_calls(lambda: run(next(batches)), seconds / 5)
    return time_calls(lambda: run(next(batches)), seconds)


@functools.cache
def brainspy_device(network, inputs=tuple(INPUTS), nodes=1):
    # Simulation never calls the instrument drivers or the plots that brains-py imports.
    for name in ("nidaqmx.constants", "nidaqmx.system.device", "matplotlib.pyplot"):
        for parent in itertools.accumulate(name.split("."), lambda a, b: f"{a}.{b}"):
            sys.modules.setdefault(parent, mock.MagicMock())
    from brainspy.processors.dnpu import DNPU
    from brainspy.processors.processor import Processor

    first, *hidden, last = network.widths
    info = {
        "model_structure": dict(D_in=first, D_out=last, hidden_sizes=hidden, activation="relu"),
        "electrode_info": {
            "activation_electrodes": dict(electrode_no=first, voltage_ranges=network.ranges),
            "output_electrodes": dict(electrode_no=last, amplification=network.amplification, clipping_value=None),
        },
    }
    state = {f"raw_model.{key}": value for key, value in torch_model(network).state_dict().items()}
    configs = dict(processor_type="simulation", waveform=dict(plateau_length=1, slope_length=0))
    return DNPU(Processor(configs, info, state), [list(inputs)] * nodes)


def brainspy(network, task, threads, generations):
    """One generation of its genetic algorithm, which saves no files here."""
    device = brainspy_device(network)
    from brainspy.algorithms import ga
    from brainspy.utils import signal

    inputs, targets = torch.tensor(network.inputs(task)), torch.tensor(TASKS[task][:, 2:])
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(inputs, targets))
    optimizer = ga.GeneticOptimizer(network.ranges[CONTROLS].tolist(), PARTITION, generations)
    criterion = getattr(signal, CRITERIA[task])
    configs = dict(epochs=generations, stop_threshold=2.0)
    began = time.perf_counter()
    ga.train(device, [loader], criterion, optimizer, configs)
    return (time.perf_counter() - began) / generations


@torch.inference_mode()
def pycma(network, task, threads, generations):
    """One generation of CMA-ES on the correlation, with the population in one PyTorch batch."""
    import cma

    run = torch_forward(network, threads)
    low, high = network.ranges[CONTROLS].T
    options = dict(bounds=[0, 1], popsize=GENOMES, seed=1, verbose=-9)
    strategy = cma.CMAEvolutionStrategy([0.5] * len(CONTROLS), 0.3, options)
    began = time.perf_counter()
    for _ in range(generations):
        genomes = strategy.ask()
        outputs = run(network.volts(low + np.array(genomes) * (high - low), task))
        correlations = np.corrcoef(TASKS[task][:, 2], outputs.reshape(GENOMES, -1))[0, 1:]
        strategy.tell(genomes, list(-np.nan_to_num(correlations)))
    return (time.perf_counter() - began) / generations


def training_step(network, threads, engine, nodes, seconds):
    """One step of peer_network.py's classifier."""
    return time_calls(classifier_step(network, engine, nodes), seconds)


@functools.cache
def classifier_step(network, engine, nodes):
    if engine == "jax":
        step = peer_network.jax_step(network, nodes)
    elif engine == "brainspy":
        device = brainspy_device(network, tuple(NODE_INPUTS), nodes)
        device.add_input_transform([-1, 1])
        step = peer_network.torch_step(device, nodes, compiled=False)
    else:
        device = peer_network.Nodes(network, torch_model(network), nodes)
        step = peer_network.torch_step(device, nodes, compiled=True)
    for _ in range(3):  # compiles it
        step()
    return step


def answer(work, file, threads, **arguments):
    network = load(file)
    if network.activation != "relu":
        raise ValueError(f"{file}: the peers are set up for relu, not {network.activation}")
    torch.set_num_threads(threads)
    function = {"forward": forward, "brainspy": brainspy, "pycma": pycma, "step": training_step}[work]
    return function(network, threads=threads, **arguments)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        with contextlib.redirect_stdout(None):
            result = answer(**json.loads(line))
        print(result, flush=True)
