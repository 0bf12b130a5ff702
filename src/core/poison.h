/* Under AddressSanitizer, these close and open parts of a block to all access. Elsewhere they do nothing. */
#ifndef CPRIM_CORE_POISON_H
#define CPRIM_CORE_POISON_H

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

#endif
