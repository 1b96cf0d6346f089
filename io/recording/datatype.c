#include "io/recording/datatype.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>

ss_status ss_datatype_parse(const char *name, ss_datatype *type, ss_error *err)
{
    static const struct {
        const char *name;
        int width;
    } components[] = {{"i8", 1},  {"u8", 1},  {"i16", 2}, {"u16", 2},
                      {"i32", 4}, {"u32", 4}, {"f32", 4}, {"f64", 8}};
    const int form = tolower((unsigned char)name[0]);
    for (size_t i = 0; (form == 'c' || form == 'r') && i < SS_COUNT(components); i++) {
        const size_t length = strlen(components[i].name);
        if (strncasecmp(name + 1, components[i].name, length) != 0)
            continue;
        const char *order = name + 1 + length;
        const bool big = strcasecmp(order, "_be") == 0, little = strcasecmp(order, "_le") == 0;
        const int width = components[i].width;
        *type = (ss_datatype){form == 'c', big && width > 1, components[i].name[0], width};
        if (big || little || (!*order && width == 1))
            return SS_OK;
        if (!*order)
            return ss_refuse(err, "datatype \"%s\" needs its byte order: %s_le or %s_be", name,
                             name, name);
    }
    return ss_refuse(err,
                     "unknown datatype \"%.40s\"; SigMF's are r or c, then i8, u8, or one of "
                     "i16, u16, i32, u32, f32 and f64 with _le or _be",
                     name);
}

bool ss_datatype_equal(ss_datatype a, ss_datatype b)
{
    return a.complex == b.complex && a.big_endian == b.big_endian && a.kind == b.kind &&
           a.width == b.width;
}

size_t ss_datatype_size(ss_datatype type)
{
    return (size_t)type.width * (type.complex ? 2 : 1);
}

static inline uint64_t load_bits(const unsigned char *bytes, int width, bool big_endian)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, width);
    return big_endian ? be64toh(bits) >> (64 - 8 * width) : le64toh(bits);
}

static inline float decode_component(ss_datatype type, int width, const unsigned char *bytes)
{
    const uint64_t bits = load_bits(bytes, width, type.big_endian);
    const uint64_t mid_scale = UINT64_C(1) << (8 * width - 1);
    if (type.kind != 'f') /* flipping the sign bit makes a signed integer an unsigned one */
        return (float)(int64_t)((type.kind == 'i' ? bits ^ mid_scale : bits) - mid_scale);
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return width == 4 ? narrow.value : (float)wide.value;
}

static inline void decode_run(ss_datatype type, int width, const unsigned char *bytes,
                              size_t stride, size_t count, ss_complex *samples)
{
    for (size_t i = 0; i < count; i++, bytes += stride)
        samples[i] = ss_complex_of(decode_component(type, width, bytes),
                                   type.complex ? decode_component(type, width, bytes + width) : 0);
}

void ss_datatype_decode(ss_datatype type, const unsigned char *bytes, size_t stride, size_t count,
                        ss_complex *samples)
{
    switch (type.width) { /* a constant width makes each component one load */
    case 1:
        decode_run(type, 1, bytes, stride, count, samples);
        break;
    case 2:
        decode_run(type, 2, bytes, stride, count, samples);
        break;
    case 4:
        decode_run(type, 4, bytes, stride, count, samples);
        break;
    default:
        decode_run(type, 8, bytes, stride, count, samples);
    }
}
