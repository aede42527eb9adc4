// <stdlib.h>, <string.h> and <time.h>, which nvcc includes before every source.
#pragma once
#include <standin/c/types.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 0x7fffffff
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define alloca(size) __builtin_alloca(size)

struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; long tv_usec; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday; };
struct div_t { int quot, rem; };

extern "C" {
[[noreturn]] void abort(), exit(int), _Exit(int);
[[noreturn]] void __assert_fail(const char *, const char *, unsigned, const char *);
int printf(const char *, ...);
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t),
    *aligned_alloc(size_t, size_t), *memcpy(void *, const void *, size_t),
    *memmove(void *, const void *, size_t), *memchr(const void *, int, size_t),
    *memset(void *, int, size_t);
void free(void *), srand(unsigned), srand48(long), srandom(unsigned),
    qsort(void *, size_t, size_t, int (*)(const void *, const void *));
int rand(), abs(int), atoi(const char *), atexit(void (*)()), system(const char *),
    posix_memalign(void **, size_t, size_t), setenv(const char *, const char *, int),
    memcmp(const void *, const void *, size_t), strcmp(const char *, const char *),
    strncmp(const char *, const char *, size_t), strcasecmp(const char *, const char *),
    strncasecmp(const char *, const char *, size_t), clock_gettime(int, timespec *),
    nanosleep(const timespec *, timespec *);
long labs(long), atol(const char *), strtol(const char *, char **, int), random(), lrand48();
long long llabs(long long), atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
float strtof(const char *, char **);
double atof(const char *), strtod(const char *, char **), drand48(), difftime(time_t, time_t);
char *getenv(const char *), *strcpy(char *, const char *), *strncpy(char *, const char *, size_t),
    *strcat(char *, const char *), *strncat(char *, const char *, size_t), *strdup(const char *),
    *strchr(const char *, int), *strrchr(const char *, int), *strstr(const char *, const char *),
    *strtok(char *, const char *), *strerror(int), *ctime(const time_t *);
size_t strlen(const char *), strnlen(const char *, size_t),
    strftime(char *, size_t, const char *, const tm *);
div_t div(int, int);
clock_t clock();
time_t time(time_t *);
struct lconv { char *decimal_point, *thousands_sep, *grouping; };
lconv *localeconv();
long double strtold(const char *, char **);
tm *localtime(const time_t *), *gmtime(const time_t *), *localtime_r(const time_t *, tm *),
    *gmtime_r(const time_t *, tm *);
int unsetenv(const char *);
}

namespace std {
using ::abort, ::exit, ::printf, ::malloc, ::calloc, ::realloc, ::aligned_alloc, ::free, ::memcpy,
    ::memmove, ::memchr, ::memset, ::memcmp, ::rand, ::srand, ::qsort, ::atoi, ::atol, ::atoll, ::atof,
    ::atexit, ::system, ::strcmp, ::strncmp, ::strtol, ::strtoll, ::strtoul, ::strtoull, ::strtof,
    ::strtod, ::getenv, ::strcpy, ::strncpy, ::strcat, ::strchr, ::strrchr, ::strstr, ::strerror,
    ::strlen, ::labs, ::llabs, ::div, ::div_t,
    ::clock, ::time, ::tm, ::localtime, ::strftime, ::strtold, ::lconv, ::localeconv;
} // namespace std

void *operator new(size_t, void *) noexcept;
void *operator new[](size_t, void *) noexcept;
