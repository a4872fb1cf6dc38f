/* A hook for unicorn that marks the bytes of RAM that an emulated core reads or writes. */
#include <stdint.h>
#include <string.h>

#define IT_STATE 0x0600FC00u

typedef struct {
    uint8_t *marks; /* one for each byte from `origin` */
    uint32_t origin;
    int is_marking, status_id;
    int (*reg_read)(void *engine, int id, void *value);
    int (*reg_write)(void *engine, int id, const void *value);
} watch;

void on_access(void *engine, int kind, uint64_t address, int bytes, int64_t value, watch *data) {
    uint32_t status = 0;
    (void)kind, (void)value;
    if (data->is_marking) {
        memset(data->marks + (address - data->origin), 1, (size_t)bytes);
    }
    /* To call this in an IT block, unicorn stores the block's state, and then never clears it. */
    data->reg_read(engine, data->status_id, &status);
    if (status & IT_STATE) {
        status &= ~IT_STATE;
        data->reg_write(engine, data->status_id, &status);
    }
}
