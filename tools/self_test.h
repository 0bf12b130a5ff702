/* cprim-info --self-test: known answers, and then larger problems against a second opinion. */
#ifndef CPRIM_TOOLS_SELF_TEST_H
#define CPRIM_TOOLS_SELF_TEST_H

#include <cprim/cprim.h>

/* Tests one device, and prints its progress and its verdict. Returns whether it passed. */
bool self_test(const cprim_context_options *device);

#endif
