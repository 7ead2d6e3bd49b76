"""How much one person may ask of the computer: nearly all of it alone, and a share in a class."""

import math
import os
from dataclasses import dataclass

CLASSROOM = "PLAYGROUND_CLASSROOM"  # set in the environment, so that the workers see it too


@dataclass(frozen=True)
class Limits:
    parameters: int
    batch_bytes: float  # for the outputs of all layers
    batch_multiply_adds: float  # a step cannot be interrupted, so others wait for it
    sample_multiply_adds: float  # nor can the scoring of a whole split
    generated_digits: float
    photos: int  # that are collected, or that go through a backbone for one run
    snapshot_bytes: float  # of one run
    runs_at_once: float
    disk_bytes: float
    upload_megabytes: int  # of one file
    hourly_upload_bytes: float
    unpacked_bytes: float
    sample_bytes: float  # of a data set as it is stored: a byte a pixel, four a number
    unwatched_seconds: float


ALONE = Limits(
    parameters=10_000_000,
    batch_bytes=1e9,
    batch_multiply_adds=math.inf,
    sample_multiply_adds=math.inf,
    generated_digits=math.inf,
    photos=20_000,
    snapshot_bytes=120e6,
    runs_at_once=math.inf,
    disk_bytes=math.inf,
    upload_megabytes=500,
    hourly_upload_bytes=math.inf,
    unpacked_bytes=4e9,
    sample_bytes=1e9,
    unwatched_seconds=math.inf,
)
IN_CLASS = Limits(
    parameters=1_000_000,
    batch_bytes=200e6,
    batch_multiply_adds=2e9,
    sample_multiply_adds=1.2e7,
    generated_digits=2000,
    photos=500,
    snapshot_bytes=12e6,
    runs_at_once=8,
    disk_bytes=300e6,
    upload_megabytes=20,
    hourly_upload_bytes=200e6,
    unpacked_bytes=100e6,
    sample_bytes=50e6,
    unwatched_seconds=120,
)


def in_classroom() -> bool:
    return CLASSROOM in os.environ


def limits() -> Limits:
    return IN_CLASS if in_classroom() else ALONE
