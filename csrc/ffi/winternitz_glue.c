#include "ffi/winternitz_glue.h"

#include "schemes/winternitz/descriptor.h"

void pqo_ffi_describe_winternitz(pqo_scheme *row, hss_set *set, unsigned hash, unsigned w,
                                 unsigned height, unsigned levels, unsigned spacing) {
    const pqo_scheme lms = LMS_ROW(height ? "lms" : "winternitz", hash, w, height, spacing);
    const pqo_scheme hss = HSS_ROW("hss", hash, w, height, levels, spacing);
    memcpy(set, levels ? hss.set : lms.set, levels ? sizeof(hss_set) : sizeof(lms_set));
    *row = levels ? hss : lms;
    row->set = set;
}
