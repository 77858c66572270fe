"""The peak memory of `kinegrade track` and `assess` on ten minutes of 1080p.

Usage: python benchmarks/memory.py [track|assess]
"""

import resource
import shutil
import subprocess
import sys
import time

import av
from clips import FOLDER, clip

REPEATS = 30  # of a 20 s clip


def ten_minutes():
    path = FOLDER / "body_1080p_600s.mp4"
    with av.open(path, "w") as output:
        for repeat in range(REPEATS):
            with av.open(clip("body", 1080)) as source:
                (video,) = source.streams.video
                stream = output.streams[0] if repeat else output.add_stream_from_template(video)
                for packet in filter(lambda packet: packet.size, source.demux(video)):
                    packet.pts += repeat * video.duration
                    packet.dts += repeat * video.duration
                    packet.stream = stream
                    output.mux(packet)
    return path


verb = sys.argv[1] if sys.argv[1:] else "assess"
options = {
    "track": ["--part", "body", "-o", FOLDER / "long/k.csv"],
    "assess": ["--exam", "gait", "-o", FOLDER / "long"],
}
shutil.rmtree(FOLDER / "long", ignore_errors=True)  # or the kept keypoints would be reused
video, started = ten_minutes(), time.perf_counter()
subprocess.run([sys.executable, "-m", "kinegrade", verb, video, *options[verb]], check=False)
peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6  # Linux counts in KiB
print(f"{verb}: {time.perf_counter() - started:.0f} s, peak memory {peak_mb:.0f} MB")
