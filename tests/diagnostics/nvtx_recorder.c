/* A profiler as NVTX sees one, for NVTX_INJECTION64_PATH. It writes each range as "domain:name()". */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

char recorded_ranges[256];
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

static void record(const char *text)
{
    size_t length = strlen(recorded_ranges);
    snprintf(recorded_ranges + length, sizeof recorded_ranges - length, "%s", text);
}

static nvtxDomainHandle_t create_domain(const char *name)
{
    static char domain[32];
    snprintf(domain, sizeof domain, "%s:", name);
    return (nvtxDomainHandle_t)domain;
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *range)
{
    record((const char *)domain);
    if (range->size == NVTX_EVENT_ATTRIB_STRUCT_SIZE && range->messageType == NVTX_MESSAGE_TYPE_ASCII)
        record(range->message.ascii);
    record("(");
    return 0;
}

static int pop(nvtxDomainHandle_t domain)
{
    record(domain ? ")" : "no domain");
    return 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable slots;
    unsigned count;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &slots, &count))
        return 0;
    *slots[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *slots[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *slots[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
