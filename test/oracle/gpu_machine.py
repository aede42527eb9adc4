"""What the comparisons of on_gpu.py share: the driver, nvcc and cuarch, in a scratch folder."""

import ctypes
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

MAJOR, MINOR, SHARED_OPT_IN = 75, 76, 97


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.context = ctypes.c_void_p()
        if self.driver.cuInit(0) or self.driver.cuDevicePrimaryCtxRetain(
            ctypes.byref(self.context), 0
        ):
            raise SystemExit("there is no GPU to use")
        self.arch = 10 * self.attribute(MAJOR) + self.attribute(MINOR)
        self.gpu = f"{self.arch // 10}.{self.arch % 10}"

    def attribute(self, number):
        value = ctypes.c_int()
        self.driver.cuDeviceGetAttribute(ctypes.byref(value), number, 0)
        return value.value

    def loads(self, image):
        module = ctypes.c_void_p()
        self.driver.cuCtxSetCurrent(self.context)
        status = self.driver.cuModuleLoadData(ctypes.byref(module), image)
        if status == 0:
            self.driver.cuModuleUnload(module)
        return status == 0

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def run(self, *command, check=False, **variables):
        environment = {**os.environ, "CUDA_CACHE_DISABLE": "1", **variables}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        if check and done.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done

    def cuarch(self, verb, *arguments):
        done = self.run("cuarch", verb, "--format=json", "--gpus", self.gpu, *arguments)
        if not done.stdout:
            raise SystemExit(f"cuarch {verb} failed:\n{done.stderr}")
        return json.loads(done.stdout)

    def lines_with_errors(self, *arguments):
        findings = self.cuarch("check", "--no-cache", *arguments)["findings"]
        return {finding["line"] for finding in findings if finding["level"] == "error"}
