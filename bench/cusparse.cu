// cuSPARSE's product of a CSR matrix and a vector. The library is loaded if it is installed.
#include "peers.hh"

#if __has_include(<cusparse.h>)
#include <cstdio>
#include <cusparse.h>
#include <dlfcn.h>

#define QUOTED(text) #text
#define LIBRARY_OF(version) "libcusparse.so." QUOTED(version)
#define CALL(name, ...) check(reinterpret_cast<decltype(&name)>(symbol(#name))(__VA_ARGS__), #name)

namespace
{

void *library()
{
    static void *const loaded = [] {
        void *found = dlopen(LIBRARY_OF(CUSPARSE_VER_MAJOR), RTLD_NOW);
        if (!found)
            fprintf(stderr, "spmv does not race cuSPARSE: %s\n", dlerror());
        return found;
    }();
    return loaded;
}

void *symbol(const char *name)
{
    void *address = dlsym(library(), name);
    if (!address)
        die(name, "cuSPARSE lacks it");
    return address;
}

void check(cusparseStatus_t status, const char *name)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        die(name,
            reinterpret_cast<decltype(&cusparseGetErrorString)>(symbol("cusparseGetErrorString"))(status));
}

struct {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    decltype(&cusparseSpMV) multiply;
} held;

const float one = 1, zero = 0;
#define PRODUCT                                                                                              \
    held.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, held.matrix, held.x, &zero, held.y, CUDA_R_32F

void describe(const bench_job *job)
{
    if (held.handle) {
        CALL(cusparseDestroySpMat, held.matrix);
        CALL(cusparseDestroyDnVec, held.x);
        CALL(cusparseDestroyDnVec, held.y);
    } else {
        CALL(cusparseCreate, &held.handle);
        held.multiply = reinterpret_cast<decltype(&cusparseSpMV)>(symbol("cusparseSpMV"));
    }
    I64 rows = I64(job->segments), columns = I64(job->in[2].count);
    CALL(cusparseCreateCsr, &held.matrix, rows, columns, I64(job->n), const_cast<I32 *>(job->offsets),
         const_cast<I32 *>(in<I32>(job, 1)), const_cast<F32 *>(in<F32>(job)), CUSPARSE_INDEX_32I,
         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    CALL(cusparseCreateDnVec, &held.x, columns, const_cast<F32 *>(in<F32>(job, 2)), CUDA_R_32F);
    CALL(cusparseCreateDnVec, &held.y, rows, out<F32>(job), CUDA_R_32F);
}

// Its analysis of the matrix, which cprim does without, happens in the first run and so is not timed.
template <cusparseSpMVAlg_t Algorithm, bool Analysed>
void multiply(bench_job *job)
{
    if (!job->scratch) {
        describe(job);
        CALL(cusparseSpMV_bufferSize, PRODUCT, Algorithm, &job->scratch_bytes);
        job->scratch = borrow_scratch(job->scratch_bytes);
#if CUSPARSE_VERSION >= 12300
        if (Analysed)
            CALL(cusparseSpMV_preprocess, PRODUCT, Algorithm, job->scratch);
#endif
    }
    check(held.multiply(PRODUCT, Algorithm, job->scratch), "cusparseSpMV");
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if (P != P_spmv || !library())
        return;
    add_contender(peers, "cusparse-alg1", multiply<CUSPARSE_SPMV_CSR_ALG1, false>);
    add_contender(peers, "cusparse-alg1-pre", multiply<CUSPARSE_SPMV_CSR_ALG1, true>);
    add_contender(peers, "cusparse-alg2-pre", multiply<CUSPARSE_SPMV_CSR_ALG2, true>);
}

} // namespace
#else
namespace
{

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *)
{
}

} // namespace
#endif
