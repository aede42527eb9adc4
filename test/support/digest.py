"""Run `cuarch check` or `cuarch matrix` and print its JSON as one line an item, for FileCheck."""

import json
import subprocess
import sys


def place(item):
    return f"{item['path']}:{item['line']}"


def print_sources(report, status):
    print_check(report, status)
    for source in report["sources"]:
        needs = f" needs={source['needs']}" if source["needs"] else ""
        archs = ",".join(source["archs"])
        print(f"source {source['path']} {source['verdict']} archs={archs}{needs}")


def print_check(report, status):
    for finding in report["findings"]:
        archs = f" archs={','.join(finding['archs'])}" if finding["archs"] else ""
        kind = f"{finding['level']} {finding['rule']}"
        print(f"{place(finding)}: {kind}{archs}: {finding['message']}")
        for related in finding["related"]:
            print(f"  related {place(related)}: {related['message']}")
        if fix := finding["fix"]:
            print(f"  fix {'safe' if fix['safe'] else 'unsafe'}: {fix['title']}")
    print_unresolved(report)
    counts = f"findings={len(report['findings'])} unresolved={len(report['unresolved'])}"
    print(f"{counts} exit={status}")


def print_matrix(report, _status):
    for row in report["targets"]:
        words = [row["name"], place(row), f"cuda={row['cuda']}", row["status"]]
        words += [f"sass={','.join(row['sass'])}", f"ptx={','.join(row['ptx'])}"]
        words += [f"via={row['via'] or ''}", f"with={','.join(row['with'])}"]
        print(*words, f"sources={','.join(row['sources'])}")
        print("  runs", *(f"{gpu}={verdict}" for gpu, verdict in row["gpus"].items()))
    print_unresolved(report)
    print(f"rows={len(report['targets'])}")


def print_unresolved(report):
    for item in report["unresolved"]:
        print(f"{place(item)}: unresolved: {item['reason']}")


command, *arguments = sys.argv[1:]
printer = {"check": print_check, "sources": print_sources, "matrix": print_matrix}[command]
command = "matrix" if command == "matrix" else "check"
done = subprocess.run(["cuarch", command, "--format", "json", *arguments], stdout=subprocess.PIPE)
if done.returncode not in (0, 1):
    sys.exit(done.returncode)
printer(json.loads(done.stdout), done.returncode)
