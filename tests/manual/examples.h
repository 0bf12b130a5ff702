/* Between the manual's examples, which extract.awk turns into one C file, and the test that runs them. */
#ifndef TESTS_MANUAL_EXAMPLES_H
#define TESTS_MANUAL_EXAMPLES_H

#include <cprim/define.h>
#include <stdio.h>
#include <string.h>

typedef struct example {
    const char *place;
    int (*program)(void); /* either this or a body */
    void (*body)(cprim_context *ctx);
    const char *output;
    bool uses_functions;
} example;

extern const example examples[];
extern const size_t example_count;

extern char printed[256];
void expect_stated(bool holds, const char *text, const char *page, int line);

#define EXPECT_STATED(claim) expect_stated(claim, #claim, __FILE__, __LINE__)

#undef printf
#define printf(...) snprintf(printed + strlen(printed), sizeof printed - strlen(printed), __VA_ARGS__)

#endif
