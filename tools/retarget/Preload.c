// `cuarch build` preloads this library into every process of a build. It replaces nvcc, or a
// compiler cache about to run nvcc, with cuarch's shim, which records the command, rewrites it
// under
// --retarget, and runs it. It notes the commands of linkers and archivers, and does nothing in any
// other program. See lib/Verify/Shim.h and Session.h.
//
// It is C so that it brings no C++ runtime into the build's own programs.

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool isNamed(const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  return strcmp(slash ? slash + 1 : path, name) == 0;
}

static bool isNvcc(const char *calledAs) {
  char program[PATH_MAX] = {0};
  return isNamed(calledAs, "nvcc") ||
         (readlink("/proc/self/exe", program, sizeof program - 1) > 0 && isNamed(program, "nvcc"));
}

// A cache is caught before nvcc so that it hashes the rewritten command. Caught any later, it would
// serve objects built for the old architectures, and store new ones under the old flags.
static bool isCacheRunningNvcc(int argc, char **argv) {
  if (!isNamed(argv[0], "ccache") && !isNamed(argv[0], "sccache") &&
      !isNamed(argv[0], "buildcache"))
    return false;
  for (int index = 1; index < argc; ++index)
    if (isNamed(argv[index], "nvcc"))
      return true;
  return false;
}

// ld, ld.gold, x86_64-conda-linux-gnu-ld, llvm-ar and their kin.
static bool isLinker(const char *calledAs) {
  const char *name = calledAs + strlen(calledAs);
  while (name > calledAs && name[-1] != '/' && name[-1] != '-')
    --name;
  return strcmp(name, "ld") == 0 || strncmp(name, "ld.", 3) == 0 || strcmp(name, "mold") == 0 ||
         strcmp(name, "ar") == 0;
}

static void noteLink(const char *session, int argc, char **argv) {
  char record[PATH_MAX], folder[PATH_MAX];
  snprintf(record, sizeof record, "%s/links/XXXXXX", session);
  const int file = getcwd(folder, sizeof folder) ? mkstemp(record) : -1;
  if (file < 0)
    return;
  dprintf(file, "%s%c", folder, 0);
  for (int index = 0; index < argc; ++index)
    dprintf(file, "%s%c", argv[index], 0);
  close(file);
}

static void runShim(char *shim, int argc, char **argv) {
  // The program as it was started: a link to ccache named nvcc must keep its name.
  char *program = (char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
  char *prefix[] = {shim, "--nvcc-shim", program};
  char **arguments = (char **)calloc(argc + 1 + sizeof prefix / sizeof *prefix, sizeof(char *));
  if (arguments) {
    memcpy((void *)arguments, (void *)prefix, sizeof prefix);
    memcpy((void *)(arguments + sizeof prefix / sizeof *prefix), (void *)argv, argc * sizeof *argv);
    execv(shim, arguments);
  }
  perror("cuarch: cannot intercept nvcc");
  _exit(2);
}

// glibc passes a library's constructors the arguments of main.
__attribute__((constructor)) static void intercept(int argc, char **argv) {
  char *shim = getenv("CUARCH_SHIM");
  if (!shim || argc < 1)
    return;
  if (isNvcc(argv[0]) || isCacheRunningNvcc(argc, argv))
    runShim(shim, argc, argv);
  const char *session = getenv("CUARCH_SESSION");
  if (session && isLinker(argv[0]))
    noteLink(session, argc, argv);
}
