"""Tests the arrays that stand in for files: recordings, signals to send, and directions."""

import weakref

import numpy as np
import pytest
from driver import assert_close
from gps import noise, satellite
from library import assert_same_bits, on_device

from sigsweep import JobError, JobWarning, Simulator

SEARCH = {"sample_rate": 2e6, "prns": [11, 12], "coherent_ms": 1, "noncoherent": 2, "doppler_max_hz": 1000}
BEAM = {"model": "mwa_pb", "frequencies_hz": 1.5e8}


@pytest.fixture
def recording():
    return (satellite(2e6, 4, 12, 900, 0, 50) + noise(2e6, 4)).astype(np.complex64)


@pytest.fixture
def search(device):
    return Simulator("acquire", device=device, **SEARCH)


class OnlyDLPack:
    """An array of a library that sigsweep does not know."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_a_recording_gives_the_bits_of_its_file(search, recording, device, xp):
    recording.tofile("raw")
    wanted = search(recording="raw", datatype="cf32_le")
    assert wanted["detected"].tolist() == [False, True]
    given = on_device(recording, xp, device)
    assert_same_bits(search(recording=given), wanted)
    assert_same_bits(Simulator("acquire", device=device, xp=xp, recording=given, **SEARCH)(), wanted)
    assert_same_bits(Simulator("acquire", device=device, xp=xp, **SEARCH)(recording=recording), wanted)
    on_cpu = Simulator("acquire", device="cpu", **SEARCH)
    assert_same_bits(on_cpu(recording=given), on_cpu(recording=recording))


def test_any_layout_is_read_correctly(search, recording):
    misaligned = np.frombuffer(b"." + recording.tobytes(), np.complex64, offset=1)
    strided, backwards = np.repeat(recording, 2)[::2], recording[::-1].copy()[::-1]
    wanted = search(recording=recording)
    for given in (misaligned, strided, backwards, recording.astype(">c8"), recording.tolist(), OnlyDLPack(strided)):
        assert_same_bits(search(recording=given), wanted)


def test_any_tensor_is_read_correctly(search, recording, device):
    torch = pytest.importorskip("torch")
    tensor, wanted = on_device(recording, torch, device), search(recording=recording)
    conjugate_view = tensor.conj().resolve_conj().conj()
    for given in (conjugate_view, tensor.clone().requires_grad_(), tensor.repeat_interleave(2)[::2]):
        assert_same_bits(search(recording=given), wanted)
    for given in (tensor.to_sparse(), tensor.to("meta")):
        with pytest.raises(JobError, match=r"^recording .* sparse, nested or meta"):
            search(recording=given)


def test_an_array_is_read_anew_by_each_call_and_is_not_kept(search, recording):
    assert search(recording=recording)["detected"].any()
    given = recording.copy()
    recording[:] = noise(2e6, 4)
    with pytest.warns(JobWarning, match="no satellite"):
        assert not search(recording=recording)["detected"].any()
    search(recording=given)
    given = weakref.ref(given)
    assert given() is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.zeros(9000), "float64, and must be of complex64"),
        (np.zeros((2, 9000), complex), "2 axes"),
        (np.zeros((1,) * 9, complex), "9 axes"),
        (np.zeros(0, complex), "empty"),
        (1j, "0 axes"),
        (np.array(["a"]), "its type is str"),
        ([[1j], [1j, 2j]], "not an array of numbers"),
        (object(), "its type is object"),
        (np.ma.masked_equal(np.arange(9000) + 0j, 5), "masked"),
    ],
)
def test_a_wrong_recording_is_refused(search, given, message):
    with pytest.raises(JobError, match=f"^recording.* {message}"):
        search(recording=given)


def test_directions_come_in_any_form(device, xp):
    beam = Simulator("beam", device=device, **BEAM)
    az, za = np.array([0, 40, 200]), np.array([3, 20, 70])
    wanted = beam(directions={"az_deg": az.tolist(), "za_deg": za.tolist()})["jones"]
    for directions in (
        {"az_deg": on_device(az, xp, device), "za_deg": za.tolist()},
        {"az_deg": az.astype(np.float16), "za_deg": za.astype(np.float16)},
        {"az_rad": on_device(np.radians(az), xp, device), "za_rad": on_device(np.radians(za), xp, device)},
        {"az_rad": np.radians(az).tolist(), "za_rad": tuple(np.radians(za))},
    ):
        assert_close(beam(directions=directions)["jones"], wanted, absolute=2e-5)
    one = beam(directions={"az_rad": np.radians(40), "za_rad": float(np.radians(20))})["jones"]
    assert_close(one, wanted[:, :, 1:2], absolute=2e-5)
    for first in range(3):  # These calls differ only in their arrays, and then in one number.
        some = {"az_deg": az[first:], "za_deg": za[first:]}
        assert_close(beam(directions=some)["jones"], wanted[:, :, first:], absolute=2e-5)
    for index in range(3):
        one = beam(directions={"az_deg": az[index : index + 1], "za_deg": int(za[index])})["jones"]
        assert_close(one, wanted[:, :, index : index + 1], absolute=2e-5)
    with pytest.raises(JobError, match="za_rad"):
        beam(directions={"az_rad": np.zeros(3), "za_rad": np.zeros(4)})


def test_an_array_is_followed_by_zeros_that_do_not_count_in_its_power(device, xp):
    sent = np.exp(1j * np.arange(3 * 2 * 9).reshape(3, 2, 9)).astype(np.complex64)
    link = Simulator("channel", device=device, noise_power=0, sample_type="float32", store_transmitted=True)
    for length in (14, 3_000_000):  # On a CPU, the second has chunks that lie wholly after the array.
        some = sent if length == 14 else sent[:1]
        out = link(input=on_device(some, xp, device), length=length, delay_samples=2, amplitude=np.sqrt(200))
        assert_close(out["transmitted"][..., :9], 10 * some, absolute=1e-5)
        assert_close(out["samples"][:, 0, 2:11] @ [1, 1j], 10 * some.sum(axis=1), absolute=1e-5)
        assert not out["transmitted"][..., 9:].any()
        assert not np.delete(out["samples"], np.s_[2:11], axis=2).any()


def test_a_profile_may_come_as_arrays(device):
    link = Simulator("channel", device=device, profile="custom", length=9)
    out = link(path_delays_s=np.array([2e-7, 0]), path_powers_db=np.array([-3, 0]))
    assert out["path_delay_s"].tolist() == [2e-7, 0]


def test_only_the_call_with_a_faint_array_gets_a_warning(device, recwarn):
    link = Simulator("channel", device=device)
    for level, warnings in ((100, 0), (0.5, 1), (100, 0)):
        recwarn.clear()
        link(input=np.full((1, 7), level, complex))
        assert ["amplitude" in str(each.message) for each in recwarn] == [True] * warnings


def test_batches_keep_their_input_while_other_calls_come_between(device, xp):
    sent = np.random.default_rng(0).normal(size=(5, 1, 40, 2)).astype(np.float32).view(np.complex64)[..., 0]
    link = Simulator("channel", device=device, noise_power=0, sample_type="float32", batch=2)
    parts = []
    for batch in link.batches(input=on_device(sent.copy(), xp, device)):
        link(input=np.ones((1, 7), complex))
        parts.append(batch["samples"])
    assert_close(np.concatenate(parts) @ [1, 1j], sent, absolute=1e-6)
