"""crowd-kit's Dawid-Skene with its defaults. consensus_speed.py runs this in crowd-kit's own environment."""

import json
import sys
import time

import pandas as pd
from crowdkit.aggregation import DawidSkene

table = pd.read_csv(sys.argv[1]).set_axis(["task", "worker", "label"], axis=1)
seconds = []
for _ in range(int(sys.argv[2])):
    started = time.process_time()
    labels = DawidSkene().fit_predict(table)
    seconds.append(time.process_time() - started)
print(json.dumps({"seconds": seconds, "labels": labels.to_dict()}))
