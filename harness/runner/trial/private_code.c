#include "runner/trial/private_code.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* Writing to a private mapping copies its pages, and leaves it a mapping of the file, so profilers
 * still find the symbols. */
static int copy_segments(struct dl_phdr_info *program, size_t size, void *data)
{
    (void)size;
    (void)data;
    uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
            continue;
        uintptr_t address = program->dlpi_addr + segment->p_vaddr;
        void *start = (void *)(address - address % page_bytes);
        size_t bytes = segment->p_memsz + address % page_bytes;
        int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
        if (mprotect(start, bytes, protection | PROT_WRITE) == 0) {
            madvise(start, bytes, MADV_POPULATE_WRITE);
            mprotect(start, bytes, protection);
        }
    }
    /* Stop after the executable, which is first. Its libraries are the same for every build. */
    return 1;
}

void copy_code_to_private_pages(void)
{
    dl_iterate_phdr(copy_segments, NULL);
}
