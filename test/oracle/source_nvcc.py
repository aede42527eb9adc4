"""What real nvcc says of sources. Verdicts are kept on disk, so that scoring again is cheap."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/tables"))

from toolkits import Toolkit  # noqa: E402


@dataclass
class Build:
    toolkit: Toolkit
    target: str
    ptx_only: bool
    options: list

    def flags(self):
        code = "compute" if self.ptx_only else "sm"
        return [*self.options, f"-gencode=arch=compute_{self.target},code={code}_{self.target}"]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return (done.stderr or "failed") if done.returncode else ""


def first_error(output):
    return re.search(r".*(error|fatal).*|$", output, re.I)[0] or output[:200]


def to_ptx_and_on(build, source, ptx):
    """PTX is assembled too, as the driver would on loading it."""
    tools = build.toolkit.root / "bin"
    options = [*build.options, f"-arch=compute_{build.target}", "-Xcudafe", "--error_limit=1000"]
    assemble = [f"-arch=sm_{build.target}", *(["-c"] if "-rdc=true" in options else [])]
    return run(tools / "nvcc", "-ptx", "-w", source, *options, "-o", ptx) or run(
        tools / "ptxas", *assemble, ptx, "-o", os.devnull
    )


def compile_alone(build, path):
    """The complaint, or nothing."""
    with tempfile.TemporaryDirectory() as folder:
        if build.ptx_only:
            return first_error(to_ptx_and_on(build, path, f"{folder}/out.ptx"))
        nvcc = build.toolkit.root / "bin/nvcc"
        return first_error(run(nvcc, "-cubin", "-w", path, *build.flags(), "-o", f"{folder}/out"))


def blame(output, ptx, paths):
    """The generated file behind each error: the front end names it, and ptxas its function."""
    lines = ptx.read_text().splitlines() if ptx.exists() else []

    def function_at(number):
        return next((x for x in reversed(lines[:number]) if re.search(r"\.(entry|func)\b", x)), "")

    for error in re.findall(r".*\b(?:error|fatal)\b.*", output, re.I):
        place = error
        if at := re.match(r"ptxas .*, line (\d+);", error):
            place = function_at(int(at[1]))
        elif marker := re.search(r"Unresolved extern function '(__cuda\w+)'", error):
            calls = (n for n, line in enumerate(lines, 1) if marker[1] in line)
            place = " ".join(map(function_at, calls))
        yield from ((path, error) for path in paths if path.stem in place)


def joined(paths):
    """One source that holds each file in a namespace."""
    texts = [path.read_text() for path in paths]
    source = "".join(sorted(set(re.findall(r"#include <.*\n", "".join(texts)))))
    for path, text in zip(paths, texts):
        body = re.sub(r"#include <.*", "", text).replace('#include "', f'#include "{path.parent}/')
        undefine = "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", text))
        source += f'namespace {path.stem} {{\n#line 1 "{path}"\n{body}{undefine}}}\n'
    return source


def compile_together(build, paths):
    """Most of nvcc's time goes to its headers, so generated files share a run. Those that fail are
    taken out until the rest compile, and an error that names no file halves the run."""
    if len(paths) < 2:
        return {path: compile_alone(build, path) for path in paths}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.cu").write_text(joined(paths))
        ptx = Path(folder, "all.ptx")
        if not (output := to_ptx_and_on(build, f"{folder}/all.cu", ptx)):
            return dict.fromkeys(paths, "")
        blamed = dict(blame(output, ptx, paths))
    if blamed:
        return blamed | compile_together(build, [path for path in paths if path not in blamed])
    return compile_together(build, paths[::2]) | compile_together(build, paths[1::2])


class Nvcc:
    def __init__(self, cache):
        self.cache = cache

    def entry(self, way, build, path):
        key = path.read_bytes() + repr([way, build.toolkit.name, build.flags()]).encode()
        return self.cache / hashlib.sha256(key).hexdigest()

    def alone(self, build, path):
        entry = self.entry("alone", build, path)
        if not entry.exists():
            entry.write_text(compile_alone(build, path))
        return entry.read_text()

    def together(self, build, paths):
        entries = {path: self.entry("together", build, path) for path in paths}
        unseen = [path for path, entry in entries.items() if not entry.exists()]
        # Apart, so that a slow library is not read again for each error of the others.
        slow = [path for path in unseen if re.search(r"<(cub|thrust)/", path.read_text())]
        for group in (slow, [path for path in unseen if path not in slow]):
            for path, complaint in compile_together(build, group).items():
                entries[path].write_text(complaint)
        return {path: entry.read_text() for path, entry in entries.items()}
