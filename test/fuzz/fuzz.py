"""Fuzz the parsers, one after another, and list each kind of failure with its shortest input."""

import argparse
import hashlib
import os
import pathlib
import re
import signal
import subprocess
import sys
import time

from seeds import TARGETS, dictionary_of, seeds_of

ENVIRONMENT = {
    "ASAN_OPTIONS": "handle_abort=1:quarantine_size_mb=32:malloc_context_size=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def prepare(target, folder):
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds_of(target):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    (folder / "words").write_text(dictionary_of(target))


def kind_of(log):
    """The sanitizer's verdict, and the first of cuarch's own frames."""
    verdict = re.search(r"SUMMARY: \w+: (\S+)", log)
    frame = re.search(r"#\d+ .*/(lib/[A-Z]\S+)", log)
    return f"{verdict[1] if verdict else 'no verdict'} {frame[1] if frame else ''}"


def processor_seconds(pid):
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_until_failure(fuzzer, target, folder, seconds):
    """libFuzzer's own limit goes by the clock, which a busy machine would cut short."""
    command = [fuzzer, f"--target={target}", "corpus", "-dict=words", "-max_len=8192", "-timeout=0"]
    command += ["-print_final_stats=1", "-report_slow_units=1000"]
    command += ["-entropic_scale_per_exec_time=1", "-rss_limit_mb=3000"]
    log = folder / "log"
    with log.open("wb") as stream:
        child = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT | os.environ, stderr=stream)
        while child.poll() is None:
            if processor_seconds(child.pid) >= seconds:
                child.send_signal(signal.SIGUSR1)
            time.sleep(1)
    return child.returncode, log.read_text(errors="replace")


def fuzz(fuzzer, target, folder, seconds):
    prepare(target, folder)
    before = sum(os.times()[2:4])
    runs, failures = 0, {}
    while (left := seconds + before - sum(os.times()[2:4])) > 0:
        status, log = run_until_failure(fuzzer, target, folder, left)
        runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
        if status == 0:
            break
        written = re.search(r"Test unit written to \./(\w+-(\w+))", log)
        if not written:
            sys.exit(log[-4000:])
        path = folder / written[1]
        path.with_suffix(".log").write_text(log[-30000:])
        (folder / "corpus" / written[2]).unlink(missing_ok=True)
        failures.setdefault(kind_of(log), []).append(path)
    used = sum(os.times()[2:4]) - before
    print(f"{target}: {runs} runs in {used:.0f} s of processor time", flush=True)
    for kind, paths in failures.items():
        print(f"  {kind}: {min(paths, key=lambda path: path.stat().st_size)}", flush=True)
    return not failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fuzzer", type=os.path.abspath, required=True)
    parser.add_argument("--work", type=pathlib.Path, required=True, help="keeps the corpora")
    parser.add_argument("--seconds", type=int, default=600, help="of processor time for each")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    targets = args.targets or TARGETS
    passed = [fuzz(args.fuzzer, name, args.work / name, args.seconds) for name in targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
