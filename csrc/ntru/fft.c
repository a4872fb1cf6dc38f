/* Modulo x^(n/2) - i, the upper coefficients of a real polynomial are the imaginary parts of the
 * lower ones. That modulus is node 1 of a tree. Node k has a modulus x^2m - w^2, where w is root k,
 * and splits into x^m - w (node 2k) and x^m + w (node 2k + 1). */
#include "ntru/fft.h"

#include "ntru/tables.h"

/* Root 2k + 1 is i times root 2k, which halves the table. */
static pqo_fixed_complex root(size_t node) {
    pqo_fixed re = (pqo_fixed)pqo_ntru_roots[node / 2][0];
    pqo_fixed im = (pqo_fixed)pqo_ntru_roots[node / 2][1];
    return node & 1 ? (pqo_fixed_complex){0 - im, re} : (pqo_fixed_complex){re, im};
}

/* a w / 2. The added unit offsets two roundings down; in the real part they cancel. */
static inline pqo_fixed_complex rotate_and_halve(pqo_fixed_complex a, pqo_fixed_complex w) {
    pqo_fixed_complex product = pqo_fixed_multiply_complex(a, w, 64);
    product.im++;
    return product;
}

void pqo_ntru_fft(pqo_fixed *a, unsigned logn) {
    size_t points = (size_t)1 << (logn - 1), node = 1;
    pqo_fixed *re = a, *im = a + points;
    for (size_t m = points / 2; m > 0; m /= 2) {
        for (size_t start = 0; start < points; start += 2 * m) {
            pqo_fixed_complex w = root(node++);
            for (size_t j = start; j < start + m; j++) {
                pqo_fixed_complex x = {re[j], im[j]};
                pqo_fixed_complex y =
                    rotate_and_halve((pqo_fixed_complex){re[j + m], im[j + m]}, w);
                re[j] = x.re + 2 * y.re;
                im[j] = x.im + 2 * y.im;
                re[j + m] = x.re - 2 * y.re;
                im[j + m] = x.im - 2 * y.im;
            }
        }
    }
}

void pqo_ntru_inverse_fft(pqo_fixed *a, unsigned logn) {
    size_t points = (size_t)1 << (logn - 1);
    pqo_fixed *re = a, *im = a + points;
    for (size_t m = 1, first = points / 2; m < points; m *= 2, first /= 2) {
        for (size_t start = 0, node = first; start < points; start += 2 * m) {
            pqo_fixed_complex w = root(node++);
            w.im = 0 - w.im;
            for (size_t j = start; j < start + m; j++) {
                pqo_fixed_complex x = {re[j], im[j]}, y = {re[j + m], im[j + m]};
                pqo_fixed_complex odd =
                    rotate_and_halve((pqo_fixed_complex){x.re - y.re, x.im - y.im}, w);
                re[j] = pqo_fixed_shrink(x.re + y.re, 1);
                im[j] = pqo_fixed_shrink(x.im + y.im, 1);
                re[j + m] = odd.re;
                im[j + m] = odd.im;
            }
        }
    }
}
