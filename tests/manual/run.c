/* Runs the examples of the README and the manual, and holds them to the results that they state. */
#include "../harness/harness.h"

#include "examples.h"

char printed[256];
static point *points;

void expect_stated(bool holds, const char *text, const char *page, int line)
{
    expect_at(holds, text, page, line);
}

static void run_example(void)
{
    const example *e = &examples[running_point - points];
    printed[0] = '\0';
    if (e->program)
        EXPECT(e->program() == 0);
    else
        e->body(context);
    if (strcmp(printed, e->output) != 0)
        fail("it prints \"%.*s\"", (int)strcspn(printed, "\n"), printed);
    if (*cprim_last_error(context))
        fail("%s", cprim_last_error(context));
}

int main(int argc, char **argv)
{
    (void)argc;
    points = allocate(example_count * sizeof *points);
    /* A program makes its own context, and the stand-in takes seconds to compile a function. */
    for (size_t i = 0; i < example_count; i++)
        points[i] = (point){examples[i].place, run_example,
                            examples[i].program || examples[i].uses_functions ? CPU_ONLY : 0};
    int status = run_points(points, example_count, 0, argv);
    free(points);
    return status;
}
