"""Trains a small neural receiver for QPSK on fresh 5G NR slots, and compares it with the receiver of `link`.

Usage: python examples/train_nr_receiver.py [auto|gpu|cpu]
"""

import sys

import torch
from torch import nn

import sigsweep

STEPS, SLOTS = 150, 32
PILOTS = [2, 11]  # These OFDM symbols carry the pilots, and the other twelve the data.
DATA = [symbol for symbol in range(14) if symbol not in PILOTS]

# With store, a call returns the arrays of its slots. On a GPU they stay there.
job = {"mcs": 4, "prbs": 1, "profile": "TDLA30", "doppler_hz": 800, "snr_db": 8, "estimation": "dmrs", "store": True}
link = sigsweep.Simulator("link", **job, realizations=SLOTS, device=(sys.argv[1:] or ["auto"])[0], xp=torch)


def features_of(received: torch.Tensor, pilots: torch.Tensor) -> torch.Tensor:
    """Turn [slot, symbol, subcarrier] into [slot, data symbol, subcarrier, 5], with nothing but the known pilots.

    Each data element is matched to the channel that each pilot symbol shows. Its time is the fifth feature.
    """
    channels = (received[:, PILOTS] * pilots.conj()).mean(dim=2)
    matched = received[:, DATA, :, None] * channels[:, None, None].conj()
    times = torch.tensor(DATA, device=received.device)[:, None, None] / 6.5 - 1
    return torch.cat([torch.view_as_real(matched).flatten(3), times.expand(*matched.shape[:3], 1)], dim=3)


torch.manual_seed(0)
network = nn.Sequential(nn.Linear(5, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 2))
network.to("cuda" if link.device == "gpu" else "cpu")
optimizer = torch.optim.Adam(network.parameters(), lr=0.02)
for step in range(STEPS + 1):
    slots = link(offset=step * SLOTS)  # A new offset gives new payloads, fading and noise.
    sent = slots["transmitted"][:, 0]
    bits = torch.view_as_real(sent[:, DATA]) < 0  # QPSK sends a scrambled bit of 1 as a negative level.
    llrs = network(features_of(slots["received"][:, 0], sent[:, PILOTS]))
    if step % 50 == 0:  # Both receivers are judged before the decoder, on slots that the network has not seen.
        ours, built_in = ((llrs < 0) != bits).float(), ((slots["llr"] < 0) != slots["coded"].bool()).float()
        print(f"step {step:3}: bit error rate {ours.mean():.3f}, and the built-in receiver's {built_in.mean():.3f}")
    optimizer.zero_grad()
    nn.functional.binary_cross_entropy_with_logits(-llrs, bits.float()).backward()
    optimizer.step()
