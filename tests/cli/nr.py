"""A slow and direct 5G NR transmitter, after TS 38.212 and TS 38.211, and the direct formulas of a receiver."""

import functools
import itertools
import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from driver import ROOT

BITS_PER_SYMBOL = {"qpsk": 2, "16qam": 4, "64qam": 6, "256qam": 8}
CRC_16, CRC_24A, CRC_24B = 0x11021, 0x1864CFB, 0x1800063
# This gives the number of the set to which each lifting size belongs.
LIFTING_SETS = {a << j: i for i, a in enumerate([2, 3, 5, 7, 9, 11, 13, 15]) for j in range(8) if a << j <= 384}
VERSION_COLUMNS = {1: [0, 17, 33, 56], 2: [0, 13, 25, 43]}


@dataclass
class Code:
    graph: int
    lifting: int
    blocks: int


def with_crc(bits, polynomial):
    """Appends the remainder of a long division."""
    degree, remainder = polynomial.bit_length() - 1, 0
    for bit in [*bits, *[0] * degree]:
        remainder = remainder << 1 | bit
        remainder ^= polynomial if remainder >> degree else 0
    return [*bits, *map(int, f"{remainder:0{degree}b}")]


def code_for(payload_bits, rate):
    is_second = payload_bits <= 292 or (payload_bits <= 3824 and rate <= Fraction(67, 100)) or rate <= Fraction(1, 4)
    bits, largest = payload_bits + (24 if payload_bits > 3824 else 16), 3840 if is_second else 8448
    blocks = 1 if bits <= largest else -(-bits // (largest - 24))
    columns = 22 if not is_second else 10 if bits > 640 else 9 if bits > 560 else 8 if bits > 192 else 6
    block_bits = bits // blocks + (24 if blocks > 1 else 0)
    return Code(2 if is_second else 1, min(z for z in LIFTING_SETS if columns * z >= block_bits), blocks)


def code_blocks(payload, count):
    bits = with_crc(payload.tolist(), CRC_24A if len(payload) > 3824 else CRC_16)
    return [bits] if count == 1 else [with_crc(piece, CRC_24B) for piece in np.reshape(bits, (count, -1)).tolist()]


@functools.cache
def base_graph(graph):
    """Returns a row for each entry, with its row, its column and its eight shifts."""
    text = (ROOT / f"engines/ldpc/base_graph_{graph}.inc").read_text()
    return np.array([entry.split(",") for entry in re.findall(r"SS_LDPC_ENTRY\((.*)\)", text)], int)


def codeword(block, code):
    """Returns the LDPC codeword as [column, z], with zeros for its fillers."""
    entries = base_graph(code.graph)[:, [0, 1, 2 + LIFTING_SETS[code.lifting]]]
    rows, columns = entries[-1, :2] + 1
    word = np.zeros((columns, code.lifting), int)
    word.flat[: len(block)] = block

    def checks(row):
        return sum(np.roll(word[column], -shift) for _, column, shift in entries[entries[:, 0] == row]) % 2

    # The sum of the four core rows has only the first parity column, at the shift that occurs once.
    shifts = entries[(entries[:, 0] < 4) & (entries[:, 1] == columns - rows), 2].tolist()
    word[columns - rows] = np.roll(sum(map(checks, range(4))) % 2, min(shifts, key=shifts.count))
    for row in [0, 1, 2, *range(4, rows)]:
        word[columns - rows + row + (row < 4)] = checks(row)
    assert not checks(3).any()
    return word


def rate_match(block, code, version, length):
    word = codeword(block, code).ravel()
    word[len(block) : (22 if code.graph == 1 else 10) * code.lifting] = -1
    buffer = np.roll(word[2 * code.lifting :], -VERSION_COLUMNS[code.graph][version] * code.lifting)
    return np.resize(buffer[buffer >= 0], length)


def coded_bits(payload, code, count, order, layers, version):
    """Returns the `count` bits of a transmission before scrambling, for symbols of `order` bits."""
    share, longer = divmod(count // (order * layers), code.blocks)
    lengths = order * layers * np.array([share] * (code.blocks - longer) + [share + 1] * longer)
    pairs = zip(code_blocks(payload, code.blocks), lengths, strict=True)
    return np.concatenate([rate_match(block, code, version, e).reshape(order, -1).T.ravel() for block, e in pairs])


def gold(start, count):
    first, second = [1] + [0] * 30, [start >> i & 1 for i in range(31)]
    for n in range(1600 + count - 31):
        first.append(first[n + 3] ^ first[n])
        second.append(second[n + 3] ^ second[n + 2] ^ second[n + 1] ^ second[n])
    return np.bitwise_xor(first[1600:], second[1600:])


def scrambler(count, rnti=1, scrambling_id=0):
    return gold(2**15 * rnti + scrambling_id, count)


def qam(bits, order):
    signs = 1 - 2 * np.reshape(bits, (-1, order // 2, 2))
    level = 1
    for i in range(1, order // 2):
        level = 2**i - signs[:, -i] * level
    return (signs[:, 0] * level) @ [1, 1j] / np.sqrt(2 * (2**order - 1) / 3)


def pilots(symbol, port, subcarriers, scrambling_id=0):
    """Returns what a port sends on all the subcarriers of a DMRS symbol."""
    bits = gold((2**17 * (symbol + 1) * (2 * scrambling_id + 1) + 2 * scrambling_id) % 2**31, subcarriers)
    row = np.zeros(subcarriers, complex)
    row[port // 2 :: 2] = np.sqrt(2) * qam(bits, 2) * (-1) ** (port * np.arange(subcarriers // 2))
    return row


def slot(data, layers, symbols, dmrs_symbols, scrambling_id):
    """Returns the slot of the fewest PRBs that hold the QAM symbols, as [layer, symbol, subcarrier]."""
    data_symbols = [symbol for symbol in range(symbols) if symbol not in dmrs_symbols]
    subcarriers = 12 * -(-len(data) // (12 * layers * len(data_symbols)))
    padded = np.pad(data, (0, layers * len(data_symbols) * subcarriers - len(data)))
    grid = np.zeros((layers, symbols, subcarriers), complex)
    grid[:, data_symbols] = padded.reshape(-1, subcarriers, layers).transpose(2, 0, 1)
    for port, symbol in itertools.product(range(layers), dmrs_symbols):
        grid[port, symbol] = pilots(symbol, port, subcarriers, scrambling_id)
    return grid


def with_frequency_offset(grid, size, numerology, offset):
    """Sends [..., symbol, subcarrier] as OFDM with an FFT of `size` points, and an offset in subcarrier spacings."""
    bins = np.arange(grid.shape[-1]) - grid.shape[-1] // 2
    prefixes = 144 * size // 2048 + (np.arange(grid.shape[-2]) % (7 << numerology) == 0) * (size << numerology) // 128
    times = (np.cumsum(prefixes + size) - size)[:, None] + np.arange(size)
    spectra = np.zeros((*grid.shape[:-1], size), complex)
    spectra[..., bins] = grid
    return np.fft.fft(np.fft.ifft(spectra) * np.exp(2j * np.pi * offset * times / size))[..., bins]


def max_log_llrs(received, response, noise_power, order):
    """Returns the LLRs after unbiased LMMSE, from [rx, element] and [rx, layer, element], before descrambling."""
    h = response.transpose(2, 0, 1).astype(complex)
    adjoint = h.conj().transpose(0, 2, 1)
    weights = np.linalg.solve(adjoint @ h + noise_power * np.eye(h.shape[2]), adjoint)
    gains = np.einsum("eii->ei", weights @ h).real.ravel()
    symbols = np.einsum("eir,re->ei", weights, received).ravel() / gains
    labels = np.array(list(itertools.product([0, 1], repeat=order)))
    metrics = abs(symbols[:, None] - qam(labels, order)) ** 2 / (1 / gains - 1)[:, None]
    return np.transpose([metrics[:, bit == 1].min(1) - metrics[:, bit == 0].min(1) for bit in labels.T]).ravel()


def along_lines(positions, values, wanted):
    """Interpolates the last axis of `values` linearly. Beyond the ends, the first and last lines go on."""
    if len(positions) == 1:
        return np.repeat(values, len(wanted), -1)
    left = np.clip(np.searchsorted(positions, wanted, "right") - 1, 0, len(positions) - 2)
    weight = (wanted - positions[left]) / (positions[left + 1] - positions[left])
    return values[..., left] * (1 - weight) + values[..., left + 1] * weight


def estimate(received, port, dmrs_symbols, averaged):
    """Returns a port's estimated response as [rx, symbol, subcarrier], which is also the shape of `received`."""
    _, symbols, subcarriers = received.shape
    times, places = np.sort(dmrs_symbols), np.arange(port // 2, subcarriers, 2)
    raw = received[:, times][..., places] / [pilots(time, port, subcarriers)[places] for time in times]

    def window_means(values):
        return np.lib.stride_tricks.sliding_window_view(values, min(averaged, len(places)), -1)[..., ::2, :].mean(-1)

    middles = window_means(places)
    at_pilots = along_lines(middles, window_means(raw), np.arange(subcarriers).clip(middles[0] - 6, middles[-1] + 6))
    gaps = np.diff(times) if len(times) > 1 else [0]
    limited = np.clip(np.arange(symbols), times[0] - gaps[0] / 2, times[-1] + gaps[-1] / 2)
    return along_lines(times, at_pilots.swapaxes(1, 2), limited).swapaxes(1, 2)
