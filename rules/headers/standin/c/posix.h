// The parts of POSIX and OpenMP that the host code of CUDA sources commonly calls.
#pragma once
#include <standin/c/stdio.h>

#define F_OK 0
#define R_OK 4
#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_CREAT 64
#define SIGINT 2
#define SIGKILL 9
#define SIGTERM 15
#define SIGILL 4
#define SIGABRT 6
#define SIGFPE 8
#define SIGSEGV 11
#define SIGSTKSZ 8192
#define FE_TONEAREST 0
#define FE_TOWARDZERO 0xc00
#define PTHREAD_MUTEX_INITIALIZER {}

typedef unsigned long pthread_t;
struct pthread_mutex_t {};
struct pthread_cond_t {};
typedef struct __dirstream DIR;
struct dirent { char d_name[256]; };
struct glob_t { size_t gl_pathc; char **gl_pathv; };
struct stat { off_t st_size; mode_t st_mode; };

extern "C" {
extern char *optarg;
extern int optind;
int gettimeofday(timeval *, void *), usleep(unsigned), access(const char *, int), isatty(int),
    gethostname(char *, size_t), getopt(int, char *const *, const char *), sched_yield(),
    stat(const char *, struct stat *), mkdir(const char *, mode_t), fegetround(), fesetround(int),
    pthread_create(pthread_t *, const void *, void *(*)(void *), void *),
    pthread_join(pthread_t, void **), pthread_mutex_lock(pthread_mutex_t *),
    pthread_mutex_unlock(pthread_mutex_t *), omp_get_thread_num() noexcept,
    omp_get_num_threads() noexcept, omp_get_max_threads() noexcept, omp_get_num_procs() noexcept;
DIR *opendir(const char *);
dirent *readdir(DIR *);
int closedir(DIR *), open(const char *, int, ...), close(int), glob(const char *, ...);
ssize_t read(int, void *, size_t), write(int, const void *, size_t);
pthread_t pthread_self();
int pthread_equal(pthread_t, pthread_t);
int pthread_mutex_init(pthread_mutex_t *, const void *), pthread_mutex_destroy(pthread_mutex_t *);
FILE *fdopen(int, const char *);
void globfree(glob_t *);
unsigned sleep(unsigned);
pid_t getpid(), getppid();
void omp_set_num_threads(int) noexcept;
double omp_get_wtime() noexcept;
}

int backtrace(void **, int);
char **backtrace_symbols(void *const *, int);
namespace std {
using ::fegetround, ::fesetround;
}
namespace abi {
char *__cxa_demangle(const char *, char *, size_t *, int *);
}
