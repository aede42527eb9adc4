// <stdio.h>, <ctype.h>, <errno.h> and <inttypes.h>.
#pragma once
#include <standin/c/stdlib.h>

#define EOF (-1)
#define BUFSIZ 8192
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define ENOENT 2
#define EINTR 4
#define EAGAIN 11
#define ENOMEM 12
#define EEXIST 17
#define EINVAL 22
#define ERANGE 34
#define PRId32 "d"
#define PRIi32 "i"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define PRIxPTR "lx"

typedef struct _IO_FILE FILE;

extern "C" {
extern FILE *stdin, *stdout, *stderr;
extern int errno;
FILE *fopen(const char *, const char *), *popen(const char *, const char *),
    *freopen(const char *, const char *, FILE *);
int fclose(FILE *), pclose(FILE *), fflush(FILE *), feof(FILE *), ferror(FILE *), fileno(FILE *),
    fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...),
    snprintf(char *, size_t, const char *, ...), vprintf(const char *, va_list),
    vfprintf(FILE *, const char *, va_list), vsnprintf(char *, size_t, const char *, va_list),
    scanf(const char *, ...), fscanf(FILE *, const char *, ...),
    sscanf(const char *, const char *, ...), puts(const char *), fputs(const char *, FILE *),
    putchar(int), fputc(int, FILE *), getchar(), fgetc(FILE *), fseek(FILE *, long, int),
    setvbuf(FILE *, char *, int, size_t), isalpha(int), isalnum(int), isdigit(int), isspace(int),
    isprint(int), isupper(int), isxdigit(int), ispunct(int), islower(int), tolower(int), toupper(int);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
int remove(const char *), rename(const char *, const char *);
long ftell(FILE *);
char *fgets(char *, int, FILE *);
void perror(const char *), rewind(FILE *), setbuf(FILE *, char *);
}

namespace std {
using ::FILE, ::fopen, ::fclose, ::fflush, ::fprintf, ::sprintf, ::snprintf, ::vsnprintf, ::sscanf,
    ::puts, ::fputs, ::fread, ::fwrite, ::perror, ::isalpha, ::isalnum, ::isdigit, ::isspace,
    ::fgetc, ::fgets, ::fputc, ::fseek, ::ftell, ::feof, ::fscanf, ::vfprintf, ::putchar, ::getchar,
    ::remove, ::rename, ::isupper, ::islower, ::isxdigit, ::ispunct, ::isprint, ::tolower, ::toupper;
} // namespace std
