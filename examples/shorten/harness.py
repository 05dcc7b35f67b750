"""Reads each input with the service's output for it, and writes the metrics."""

import json
import sys

samples: list[dict[str, str]] = json.load(sys.stdin)
given = sum(len(sample["input"].split()) for sample in samples)
kept = sum(len(sample["output"].split()) for sample in samples)
invented = sum(word not in sample["input"].split() for sample in samples for word in sample["output"].split())
json.dump({"words kept": kept / given, "words invented": invented}, sys.stdout)
