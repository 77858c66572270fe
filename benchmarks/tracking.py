"""Time `kinegrade.track` beside MediaPipe 0.10.21, and compare their landmarks. Run on an idle machine.

Usage: python benchmarks/tracking.py [RUNS]
"""

import os
import statistics
import subprocess
import sys
import time
import venv
from pathlib import Path

import av
import numpy as np
from clips import FOLDER, clip

import kinegrade
from kinegrade.tracking import body, hand

NETWORKS = {"body": (body.BodyFinder, body.INPUT_PX), "hand": (hand.HandFinder, hand.INPUT_PX)}


def peer_python():
    python = FOLDER / "mediapipe/bin/python"
    if not python.exists():
        venv.create(python.parents[1], with_pip=True)
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "mediapipe==0.10.21"], check=True, capture_output=True
    )
    return python


def run_peer(python, video, part):
    output = FOLDER / "peer.npz"
    loop = Path(__file__).with_name("mediapipe_loop.py")
    subprocess.run([python, loop, video, part, output], check=True, capture_output=True)
    with np.load(output) as result:
        return float(result["seconds"]), result["positions"]


def run_ours(video, part):
    started = time.perf_counter()
    motions = kinegrade.track(video, part)
    return time.perf_counter() - started, max(motions, key=lambda motion: motion.seen.sum())


def floor_s(video, part, frames):
    """The time that decoding and the landmark network alone need, shared evenly among the cores."""
    started = time.process_time()
    with av.open(video) as container:
        container.streams.video[0].thread_count = 1
        for _ in container.decode(video=0):
            pass
    finder, side_px = NETWORKS[part]
    decoding_s = time.process_time() - started
    network, image = finder().network, np.random.default_rng(0).random((side_px, side_px, 3), np.float32)
    started = time.process_time()
    for _ in range(100):
        network(image)
    return (decoding_s + (time.process_time() - started) * frames / 100) / os.cpu_count()


def main(runs):
    python, ratios = peer_python(), []
    print("| Clip | kinegrade, fps | MediaPipe, fps | Ratio | Share of floor | Frames found | Distance |")
    print("|---|---|---|---|---|---|---|")
    for part in NETWORKS:
        for short_side_px in (720, 1080):
            video = clip(part, short_side_px)
            kinegrade.track(video, part, end_s=0.5)  # loading the networks is not timed
            pairs = [(run_ours(video, part), run_peer(python, video, part)) for _ in range(runs)]
            ours_s, peer_s = (statistics.median(pair[who][0] for pair in pairs) for who in (0, 1))
            (_, motion), (_, theirs) = pairs[0]
            frames = len(theirs)
            ours = np.full_like(theirs, np.nan)
            ours[np.round(motion.times_s * 30).astype(int)] = motion.positions[..., :2]
            size_px = np.ptp(theirs, axis=1).max(axis=1)  # the longer side of the box around the points
            distance = np.nanmedian(np.linalg.norm(ours - theirs, axis=2) / size_px[:, None])
            found = f"{motion.seen.sum()} and {np.isfinite(size_px).sum()} of {frames}"
            ratios.append(peer_s / ours_s)
            share = floor_s(video, part, frames) / ours_s
            print(
                f"| {part}, {short_side_px}p | {frames / ours_s:.0f} | {frames / peer_s:.0f} "
                f"| {ratios[-1]:.2f} | {share:.0%} | {found} | {distance:.2%} |",
                flush=True,
            )
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
