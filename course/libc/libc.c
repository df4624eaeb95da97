// The little of a C library that `native` links in: printing, and what Windows lacks.
#include <stdarg.h>
#include <stddef.h>

// A student's own function of the same name wins, and other libraries see neither.
#define FALLBACK __attribute__((weak, visibility("hidden")))

// C's standard output does not lead to a notebook's cell, so we print through Python's.
static int (*format_into)(char *, size_t, const char *, va_list);
static void (*python_print)(const char *, ...);
static int (*lock_python)(void);
static void (*unlock_python)(int);

void course_print_through(void *format, void *print, void *lock, void *unlock) {
    format_into = format, python_print = print, lock_python = lock, unlock_python = unlock;
}

FALLBACK int printf(const char *format, ...) {
    if (!python_print) return 0;  // whoever loaded this library wants no output
    va_list values;
    char too_short[1];
    va_start(values, format);
    int length = format_into(too_short, 1, format, values);
    va_end(values);
    if (length < 0) return length;

    char text[length + 1];
    va_start(values, format);
    format_into(text, sizeof text, format, values);
    va_end(values);
    int state = lock_python();
    python_print("%s", text);
    unlock_python(state);
    return length;
}

FALLBACK int puts(const char *text) { return printf("%s\n", text); }
FALLBACK int putchar(int character) { return printf("%c", character), character; }

#ifdef _WIN32
// Where a library starts. Linkers differ on the name.
int DllMainCRTStartup(void *library, unsigned reason, void *reserved) { return 1; }
int _DllMainCRTStartup(void *library, unsigned reason, void *reserved) { return 1; }

// A compiler calls the rest unasked. On other systems, the running process supplies them.
FALLBACK void *memset(void *target, int value, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)target)[i] = value;
    return target;
}

FALLBACK void *memmove(void *target, const void *source, size_t size) {
    char *to = target;
    const char *from = source;
    if (to < from) for (size_t i = 0; i < size; i++) to[i] = from[i];
    else while (size--) to[size] = from[size];
    return target;
}

FALLBACK void *memcpy(void *target, const void *source, size_t size) {
    return memmove(target, source, size);
}

// Windows grows a stack one page at a time, so a frame of %rax bytes must first touch each of
// its pages, from the top down. Every register must be left as it was.
__asm__(
    ".text\n"
    ".globl ___chkstk_ms\n"
    "___chkstk_ms:\n"
    "    push %rcx\n"
    "    push %rax\n"
    "    lea 24(%rsp), %rcx\n"  // where the frame begins
    "    neg %rax\n"
    "    add %rcx, %rax\n"  // and where it ends
    "1:  sub $4096, %rcx\n"
    "    cmp %rax, %rcx\n"
    "    cmovb %rax, %rcx\n"
    "    testb $0, (%rcx)\n"
    "    cmp %rax, %rcx\n"
    "    ja 1b\n"
    "    pop %rax\n"
    "    pop %rcx\n"
    "    ret\n");
#endif
