/* Linked into the sanitized extension. pqo_ffi_allocate puts a header before each block and rounds
 * its size up, which would hide a short overrun from AddressSanitizer: this closes both gaps. */
#include <sanitizer/asan_interface.h>

#define LINE 64

void *__real_pqo_ffi_allocate(size_t bytes);
void __real_pqo_ffi_free(void *memory);

void *__wrap_pqo_ffi_allocate(size_t bytes) {
    char *memory = __real_pqo_ffi_allocate(bytes);
    if (memory != NULL) {
        ASAN_POISON_MEMORY_REGION(memory - LINE, LINE);
        ASAN_POISON_MEMORY_REGION(memory + bytes, -bytes % LINE);
    }
    return memory;
}

void __wrap_pqo_ffi_free(void *memory) {
    if (memory != NULL) {
        ASAN_UNPOISON_MEMORY_REGION((char *)memory - LINE, LINE);
    }
    __real_pqo_ffi_free(memory);
}
