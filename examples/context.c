#include "context.h"

#include <err.h>
#include <stdlib.h>

cprim_context *ctx;

void check(cprim_status status)
{
    if (status != CPRIM_OK)
        errx(EXIT_FAILURE, "%s", cprim_last_error(ctx));
}
