/* Every verifier. Both back ends give one status, and under the true key no edit goes unnoticed.
 * Under an edited key a signature may stay valid: it need not depend on all of a key. */
#include "schemes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    span input = {data, bytes};
    const specimen *valid = choose_specimen(take_number(&input, 1));
    specimen copy = edited(valid, input, PUBLIC_KEY, CONTEXT);
    use_backend(0);
    const int status = verify(&copy);
    use_backend(1);
    assert(verify(&copy) == status);
    if (same(copy.field[PUBLIC_KEY], valid->field[PUBLIC_KEY])) {
        assert((status == PQO_OK) == agree(&copy, valid, SIGNATURE, CONTEXT));
    }
    release_specimen(&copy);
    return 0;
}
