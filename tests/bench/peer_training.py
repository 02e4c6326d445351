"""PyTorch's side of bench_training.py, run by the peers' interpreter.

With SAMPLES.npy and a batch size, it trains for one epoch for each line "THREADS" that it reads, and
prints the samples a second. The data are in one tensor, with no DataLoader, and Adam is the fused
one: both are faster than what brainspy-smg does."""

import sys
import time

import numpy as np
import torch

table = torch.from_numpy(np.load(sys.argv[1])).float()
table = (table - table.mean(0)) / table.std(0)
volts, currents = table[:, :-1].contiguous(), table[:, -1:].contiguous()
widths = [volts.shape[1], 90, 90, 90, 90, 90]
hidden = [(torch.nn.Linear(*pair), torch.nn.ReLU()) for pair in zip(widths, widths[1:])]
network = torch.nn.Sequential(*sum(hidden, ()), torch.nn.Linear(widths[-1], 1))
adam = torch.optim.Adam(network.parameters(), fused=True)

for line in sys.stdin:
    torch.set_num_threads(int(line))
    began = time.perf_counter()
    for rows in torch.randperm(len(volts)).split(int(sys.argv[2])):
        adam.zero_grad()
        torch.nn.functional.mse_loss(network(volts[rows]), currents[rows]).backward()
        adam.step()
    print(len(volts) / (time.perf_counter() - began), flush=True)
