// What a student's C may print with. It stands in where the compiler brings no stdio.h.
int printf(const char *format, ...);
int puts(const char *text);
int putchar(int character);
