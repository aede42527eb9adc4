"""Compare cuarch with this machine's first GPU: its driver, its launches and its libraries."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

import gpu_images
import gpu_launches
import gpu_sizes
from gpu_machine import Machine

COMPARISONS = {
    "images": gpu_images.compare_images,
    "links": gpu_images.compare_links,
    "ptx": gpu_images.compare_ptx,
    "launches": gpu_launches.compare_launches,
    "registers": gpu_launches.compare_registers,
    "cublas": gpu_sizes.compare_cublas,
    "torch": gpu_sizes.compare_torch,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+", choices=COMPARISONS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=10, help="draws of each subject")
    parser.add_argument("--all", action="store_true", help="also print what agrees")
    arguments = parser.parse_args()
    failed = False
    for subject in arguments.subjects:
        with tempfile.TemporaryDirectory() as folder:
            rng = random.Random(arguments.seed)
            results = list(COMPARISONS[subject](Machine(Path(folder)), rng, arguments.count))
        for what, truth, answer in results:
            if truth != answer or arguments.all:
                mark = "agrees" if truth == answer else "WRONG"
                print(f"{mark}: {what}: the GPU says {truth}, cuarch {answer}")
        agreeing = sum(truth == answer for _, truth, answer in results)
        print(f"{subject}: {agreeing} of {len(results)} agree", flush=True)
        failed |= agreeing < len(results) or not results
    return failed


if __name__ == "__main__":
    sys.exit(main())
