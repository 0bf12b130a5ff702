/* A C++ user of the installed library. It prints the headers' version. */
#include <cprim/cprim.h>

#include <cstdio>
#include <vector>

int main()
{
    std::vector<double> x = {3, -1, 2};
    cprim_context *ctx;
    bool is_right = cprim_version() == CPRIM_VERSION && cprim_create(&ctx, nullptr) == CPRIM_OK;
    if (!is_right)
        return 1;
    is_right =
        cprim_sort(ctx, CPRIM_IN(x.data(), x.size()), CPRIM_OUT(x.data(), x.size()), nullptr) == CPRIM_OK &&
        x == std::vector<double>{-1, 2, 3};
    cprim_destroy(ctx);
    std::printf("%d.%d.%d\n", CPRIM_VERSION_MAJOR, CPRIM_VERSION_MINOR, CPRIM_VERSION_PATCH);
    return !is_right;
}
