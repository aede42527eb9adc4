"""Make a release from a build folder: a tarball, a .deb, a wheel and a pre-commit repository."""

from __future__ import annotations

import argparse
import gzip
import hashlib
import io
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from contents import (
    ROOT,
    SUMMARY,
    TIMESTAMP,
    Contents,
    mode_of,
    output_of,
    read_contents,
    under,
    write_tree,
)
from wheels import write_cuarch_wheel, write_wheel

MAINTAINER = ("The cuarch developers", "cuarch@example.invalid")


def write_tarball(contents: Contents, folder: Path) -> Path:
    name = f"cuarch-{contents.version}-linux-{platform.machine()}"
    files = {
        "bin/cuarch": contents.program,
        **contents.shared,
        **under("share/cuarch/python", contents.python),
    }
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        for member, data in under(name, files).items():
            entry = tarfile.TarInfo(member)
            entry.size, entry.mode, entry.mtime = len(data), mode_of(member), TIMESTAMP
            archive.addfile(entry, io.BytesIO(data))
    path = folder / f"{name}.tar.gz"
    path.write_bytes(gzip.compress(tar.getvalue(), compresslevel=6, mtime=TIMESTAMP))
    return path


def debian_package_of(library: Path) -> str:
    # Debian lists a library under /lib or /usr/lib, whichever the loader found it in.
    owner = subprocess.run(
        ["dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"],
        capture_output=True,
        text=True,
        check=False,
    )
    if owner.returncode != 0:
        raise SystemExit(f"cannot make a .deb: no Debian package provides {library}")
    return owner.stdout.split(":")[0]


def write_deb(contents: Contents, folder: Path) -> Path:
    architecture = output_of("dpkg", "--print-architecture").strip()
    depends = [f"libc6 (>= {contents.glibc[0]}.{contents.glibc[1]})", "libgcc-s1", "zlib1g"]
    depends += sorted(set(map(debian_package_of, contents.libraries)))
    files = {
        "usr/bin/cuarch": contents.program,
        **under("usr/lib/python3/dist-packages", contents.python),
    }
    for name, data in contents.shared.items():
        # Debian's zsh searches site-functions only under /usr/local.
        files["usr/" + name.replace("zsh/site-functions", "zsh/vendor-completions")] = data
    control = {
        "Package": "cuarch",
        "Version": contents.version,
        "Architecture": architecture,
        "Maintainer": f"{MAINTAINER[0]} <{MAINTAINER[1]}>",
        "Installed-Size": sum(map(len, files.values())) // 1024,
        "Depends": ", ".join(depends),
        "Section": "devel",
        "Priority": "optional",
        "Description": SUMMARY,
    }
    files["DEBIAN/control"] = "".join(
        f"{key}: {value}\n" for key, value in control.items()
    ).encode()
    path = folder / f"cuarch_{contents.version}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch, "root"), files)
        subprocess.run(
            ["dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", f"{scratch}/root", path],
            env={**os.environ, "SOURCE_DATE_EPOCH": str(TIMESTAMP)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return path


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_hook_repository(version: str, wheel: Path, base_url: str | None, folder: Path) -> Path:
    """Its hooks install that very wheel, by address and hash, and so compile nothing."""
    repository = folder / "cuarch-pre-commit"
    shutil.rmtree(repository, ignore_errors=True)
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text().replace(": system", ": python")
    backend = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    write_tree(
        repository,
        {
            ".pre-commit-hooks.yaml": hooks[hooks.index("- id:") :].encode(),
            "pyproject.toml": backend.encode(),
            "backend.py": Path(__file__).with_name("hook_backend.py").read_bytes(),
        },
    )
    url = f"{base_url.rstrip('/')}/{wheel.name}" if base_url else wheel.resolve().as_uri()
    requirement = f"Requires-Dist: cuarch @ {url}#sha256={sha256_of(wheel)}"
    write_wheel(repository, "cuarch-pre-commit", version, "any", [requirement], {})

    # The caller may be a git hook, whose variables name another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_CONFIG_GLOBAL"] = os.devnull
    for role in ("AUTHOR", "COMMITTER"):
        environment[f"GIT_{role}_NAME"], environment[f"GIT_{role}_EMAIL"] = MAINTAINER
        environment[f"GIT_{role}_DATE"] = f"@{TIMESTAMP} +0000"
    for step in (
        ["init", "--quiet", "--initial-branch=main"],
        ["add", "."],
        ["commit", "--quiet", "--message", f"Install cuarch {version}"],
        ["tag", f"v{version}"],
    ):
        subprocess.run(["git", *step], cwd=repository, env=environment, check=True)
    return repository


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, which holds bin/cuarch")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    parser.add_argument("--url", help="where the files will be published; by default, --output")
    parser.add_argument(
        "--portable", action="store_true", help="refuse a program that manylinux_2_28 cannot run"
    )
    args = parser.parse_args()
    if not (args.build / "bin/cuarch").is_file():
        parser.error(f"{args.build}/bin/cuarch has not been built")

    os.umask(0o022)
    contents = read_contents(args.build)
    if contents.libraries or contents.search_path or contents.glibc > (2, 28):
        needs = [f"glibc {contents.glibc[0]}.{contents.glibc[1]}"]
        needs += [library.name for library in contents.libraries] + contents.search_path
        print(f"This program is not portable: it needs {', '.join(needs)}", file=sys.stderr)
        if args.portable:
            sys.exit(1)

    args.output.mkdir(parents=True, exist_ok=True)
    wheel = write_cuarch_wheel(contents, args.output)
    made = [write_tarball(contents, args.output), wheel]
    if not shutil.which("dpkg-deb"):
        print("No .deb is made, since dpkg-deb is not installed", file=sys.stderr)
    elif contents.search_path:
        print("No .deb is made, since the program's libraries are not Debian's", file=sys.stderr)
    else:
        made.append(write_deb(contents, args.output))
    sums = "".join(f"{sha256_of(path)}  {path.name}\n" for path in made)
    (args.output / "SHA256SUMS").write_text(sums)
    made.append(write_hook_repository(contents.version, wheel, args.url, args.output))
    print(*made, sep="\n")


if __name__ == "__main__":
    main()
