/* References, slots and the layout of objects: the definitions shared by the heap interface and
 * the collectors. A collector's fastpath.h chooses the encodings before it includes this file.
 * Nothing here runs a barrier, so mutators use gclab/heap.h instead. */
#ifndef GCLAB_OBJECT_H
#define GCLAB_OBJECT_H

#include <gclab/size.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GC_INLINE static inline __attribute__((always_inline))
#define GC_COLD __attribute__((cold, noinline))
#define GC_CACHE_ALIGNED __attribute__((aligned(64)))
/* For an extern variable on a fast path: position-independent code then accesses it directly, not
 * through the global offset table. */
#define GC_HIDDEN __attribute__((visibility("hidden")))
#define GC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GC_MAX(a, b) ((a) > (b) ? (a) : (b))

#ifdef __has_feature
#define GC_SANITIZE_ADDRESS __has_feature(address_sanitizer)
#define GC_SANITIZE_THREAD __has_feature(thread_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define GC_SANITIZE_ADDRESS 1
#define GC_SANITIZE_THREAD 0
#elif defined(__SANITIZE_THREAD__)
#define GC_SANITIZE_ADDRESS 0
#define GC_SANITIZE_THREAD 1
#else
#define GC_SANITIZE_ADDRESS 0
#define GC_SANITIZE_THREAD 0
#endif

/* A single untorn access to memory that another thread may be using. Unlike an atomic access, it
 * does not stop the compiler from optimising around it. `order` is the ordering that the hardware
 * provides through an address dependency; ThreadSanitizer does not model that, so it gets an atomic
 * access with `order`. */
#if GC_SANITIZE_THREAD
#define GC_READ_ONCE(pointer, order) __atomic_load_n(pointer, order)
#define GC_WRITE_ONCE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELAXED)
#else
#define GC_READ_ONCE(pointer, order) (*(const volatile __typeof__(*(pointer)) *)(pointer))
#define GC_WRITE_ONCE(pointer, value) (*(volatile __typeof__(*(pointer)) *)(pointer) = (value))
#endif

/* Whether a deliberate bug is switched on, to show that `gclab check` finds it. Outside the builds
 * made for that test, neither the bug nor its name is compiled. */
#ifdef GC_PLANTED_FAULTS
extern const char *gc_planted_fault;
#define GC_FAULT(name) (*gc_planted_fault && __builtin_strcmp(gc_planted_fault, name) == 0)
#else
#define GC_FAULT(name) false
#endif

/* ---- Encodings ---- */

/* With raw references a gc_ref is an address, in a 64-bit slot. Otherwise it counts granules from
 * GC_HEAP_BASE and fits 32 bits; in a 64-bit slot the upper half is then the collector's own. */
#ifndef GC_RAW_REFS
#define GC_RAW_REFS 0
#endif
#ifndef GC_SLOT_BITS
#define GC_SLOT_BITS (GC_RAW_REFS ? 64 : 32)
#endif

/* A zero base makes decoding free. AddressSanitizer keeps its shadow memory there. */
#ifndef GC_HEAP_BASE
#define GC_HEAP_BASE (GC_SANITIZE_ADDRESS ? UINT64_C(0x200000000000) : 0)
#endif

/* The heap is the upper half of what 32 bits of granules can reach. So every compressed reference
 * has its top bit set, and written over a header it is its own "forwarded" tag. */
#define GC_MAX_HEAP_BYTES (16 * GC_GIB)
#define GC_HEAP_START (GC_HEAP_BASE + GC_MAX_HEAP_BYTES)

enum {
    GC_GRANULE_SHIFT = 3,
    GC_GRANULE = 1 << GC_GRANULE_SHIFT, /* the alignment of objects, and the smallest one */
    GC_REF_SHIFT = GC_RAW_REFS ? 0 : GC_GRANULE_SHIFT,
    GC_SLOT_BYTES = GC_SLOT_BITS / 8,
};

/* A reference held by a running thread. It is valid until that thread's next safepoint. */
typedef struct {
    uintptr_t bits;
} gc_ref;

#define GC_NULL ((gc_ref){0})

/* What a slot holds. */
#if GC_SLOT_BITS == 64
typedef uint64_t gc_word;
#else
typedef uint32_t gc_word;
#endif

/* The address of a reference inside an object. It is valid as long as a reference to that object.
 */
typedef struct {
    gc_word *address;
} gc_slot;

GC_INLINE bool gc_is_null(gc_ref ref)
{
    return ref.bits == 0;
}

/* Identity. Barriers return only the current copy of an object, so equal bits suffice. */
GC_INLINE bool gc_same(gc_ref a, gc_ref b)
{
    return a.bits == b.bits;
}

GC_INLINE uintptr_t gc_address(gc_ref ref)
{
    return GC_RAW_REFS ? ref.bits : GC_HEAP_BASE + (ref.bits << GC_REF_SHIFT);
}

GC_INLINE gc_ref gc_ref_at(uintptr_t address)
{
    return (gc_ref){GC_RAW_REFS ? address : (address - GC_HEAP_BASE) >> GC_REF_SHIFT};
}

/* The 32-bit compressed reference of an object in the heap, under either encoding. Not for null. */
GC_INLINE uint32_t gc_compress(gc_ref ref)
{
    return (uint32_t)(GC_RAW_REFS ? (ref.bits - GC_HEAP_BASE) >> GC_GRANULE_SHIFT : ref.bits);
}

GC_INLINE gc_ref gc_expand(uint32_t compressed)
{
    return (gc_ref){GC_RAW_REFS ? GC_HEAP_BASE + ((uintptr_t)compressed << GC_GRANULE_SHIFT)
                                : compressed};
}

GC_INLINE gc_ref gc_word_ref(gc_word word)
{
    return (gc_ref){GC_RAW_REFS ? word : (uint32_t)word};
}

/* Whatever is reached through the word is read after it, by address dependency (pairs with the
 * release in gc_store()). */
GC_INLINE gc_word gc_slot_word(gc_slot slot)
{
    return GC_READ_ONCE(slot.address, __ATOMIC_ACQUIRE);
}

GC_INLINE gc_ref gc_slot_read(gc_slot slot)
{
    return gc_word_ref(gc_slot_word(slot));
}

/* For a slot that no other thread can reach: in a fresh object, or in a pause. */
GC_INLINE void gc_slot_write(gc_slot slot, gc_ref value)
{
    *slot.address = (gc_word)value.bits;
}

GC_INLINE size_t gc_align_up(size_t value, size_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

GC_INLINE size_t gc_align_down(size_t value, size_t power_of_two)
{
    return value & ~(power_of_two - 1);
}

/* ---- The header ----
 *
 *   bit 31      30       29..26  25..16  15..8        7..0
 *   0           pinned   age     tag     references   granules     a fixed-size object
 *   0           pinned   age     tag     kind         0            an array; its length follows
 *   1           the rest of the new copy's compressed reference    a forwarded object
 *
 * The shape is in the header so that tracing reads no descriptor. "Pinned" is self-forwarding: the
 * object could not be copied, and stays where it is with the rest of its header intact. */
typedef uint32_t gc_header;

enum {
    GC_SHAPE_SHIFT = 8,
    GC_SHAPE_MAX = 255,
    GC_TAG_SHIFT = 16,
    GC_TAG_MAX = 1023,
    GC_AGE_SHIFT = 26,
    GC_AGE_MAX = 15,
    GC_HEADER_PINNED = 1 << 30,
    GC_ARRAY_HEADER_BYTES = 8,
    GC_ARRAY_MAX_LENGTH = INT32_MAX,
};

/* A weak reference is an array of one slot that tracing does not follow. A filler is dead space
 * that keeps the heap walkable; its elements are granules, so it can fill any gap. */
enum gc_array_kind { GC_BYTES, GC_REFS, GC_WEAK, GC_FILLER };

GC_INLINE gc_header *gc_header_at(gc_ref object)
{
    return (gc_header *)gc_address(object);
}

/* Atomic, because another thread may be forwarding the object. */
GC_INLINE gc_header gc_header_of(gc_ref object)
{
    return GC_READ_ONCE(gc_header_at(object), __ATOMIC_ACQUIRE);
}

GC_INLINE bool gc_header_is_forwarded(gc_header header)
{
    return (int32_t)header < 0;
}

GC_INLINE bool gc_header_is_array(gc_header header)
{
    return (header & GC_SHAPE_MAX) == 0;
}

/* The number of references of a fixed-size object, or the kind of an array. */
GC_INLINE unsigned gc_header_shape(gc_header header)
{
    return header >> GC_SHAPE_SHIFT & GC_SHAPE_MAX;
}

GC_INLINE bool gc_header_is(gc_header header, enum gc_array_kind kind)
{
    return (uint16_t)header == (unsigned)kind << GC_SHAPE_SHIFT;
}

GC_INLINE unsigned gc_header_age(gc_header header)
{
    return header >> GC_AGE_SHIFT & GC_AGE_MAX;
}

/* ---- Arrays ---- */

GC_INLINE size_t gc_length(gc_ref array)
{
    return gc_header_at(array)[1];
}

GC_INLINE size_t gc_array_bytes(unsigned kind, size_t length)
{
    unsigned shift = kind == GC_BYTES    ? 0
                     : kind == GC_FILLER ? GC_GRANULE_SHIFT
                                         : __builtin_ctz(GC_SLOT_BYTES);
    return gc_align_up(GC_ARRAY_HEADER_BYTES + (length << shift), GC_GRANULE);
}

GC_INLINE void gc_array_format(gc_ref array, enum gc_array_kind kind, size_t length)
{
    gc_header_at(array)[0] = (gc_header)kind << GC_SHAPE_SHIFT;
    gc_header_at(array)[1] = (uint32_t)length;
}

GC_INLINE gc_slot gc_element(gc_ref array, size_t index)
{
    return (gc_slot){(gc_word *)(gc_address(array) + GC_ARRAY_HEADER_BYTES) + index};
}

/* The contents of a byte array, aligned to 8. Valid as long as the reference. */
GC_INLINE void *gc_bytes(gc_ref array)
{
    return (void *)(gc_address(array) + GC_ARRAY_HEADER_BYTES);
}

/* ---- Fixed-size objects ---- */

/* A type is a count of fields of each kind. Declare it `static const`, and sizes and offsets fold
 * to constants. An object has at most 255 references and 2040 bytes; use an array for more. */
typedef struct {
    uint16_t tag; /* the program's own, up to GC_TAG_MAX; see gc_tag() */
    uint8_t refs;
    uint8_t u32s;
    uint8_t u64s;
} gc_type;

GC_INLINE unsigned gc_tag(gc_ref object)
{
    return gc_header_of(object) >> GC_TAG_SHIFT & GC_TAG_MAX;
}

/* References come first, so that tracing needs only their number. */
GC_INLINE gc_slot gc_field(gc_ref object, size_t index)
{
    return (gc_slot){(gc_word *)gc_address(object) + 1 + index};
}

GC_INLINE size_t gc_type_refs_end(const gc_type *type)
{
    return (1 + (size_t)type->refs) * GC_SLOT_BYTES;
}

GC_INLINE size_t gc_type_u64_offset(const gc_type *type, size_t index)
{
    return gc_align_up(gc_type_refs_end(type), GC_GRANULE) + index * sizeof(uint64_t);
}

/* The first 32-bit field takes the gap that alignment leaves, if there is one. */
GC_INLINE size_t gc_type_u32_offset(const gc_type *type, size_t index)
{
    bool has_gap = GC_SLOT_BITS == 64 || type->refs % 2 == 0;
    if (has_gap && index == 0)
        return GC_SLOT_BITS == 64 ? sizeof(gc_header) : gc_type_refs_end(type);
    return gc_type_u64_offset(type, type->u64s) + (index - has_gap) * sizeof(uint32_t);
}

GC_INLINE size_t gc_type_bytes(const gc_type *type)
{
    size_t end = GC_MAX(gc_type_u64_offset(type, type->u64s), gc_type_u32_offset(type, type->u32s));
    return gc_align_up(end, GC_GRANULE);
}

GC_INLINE gc_header gc_type_header(const gc_type *type)
{
    return (gc_header)type->tag << GC_TAG_SHIFT | (gc_header)type->refs << GC_SHAPE_SHIFT |
           (gc_header)(gc_type_bytes(type) >> GC_GRANULE_SHIFT);
}

/* Integer fields need no barrier. The pointers are valid as long as the reference. */
/* The offset is added to a pointer, not to the address, so that the compiler sees adjacent stores
 * to the header and the fields, and merges them. */
GC_INLINE uint32_t *gc_u32(gc_ref object, const gc_type *type, size_t index)
{
    return (uint32_t *)((char *)gc_address(object) + gc_type_u32_offset(type, index));
}

GC_INLINE uint64_t *gc_u64(gc_ref object, const gc_type *type, size_t index)
{
    return (uint64_t *)((char *)gc_address(object) + gc_type_u64_offset(type, index));
}

/* A 64-bit field, as a floating-point number. */
typedef double __attribute__((may_alias)) gc_double;

GC_INLINE gc_double *gc_f64(gc_ref object, const gc_type *type, size_t index)
{
    return (gc_double *)gc_u64(object, type, index);
}

/* ---- Type tests. Each is false for null. ---- */

/* By its tag and its shape. */
GC_INLINE bool gc_has_type(gc_ref ref, const gc_type *type)
{
    return !gc_is_null(ref) &&
           (gc_header_of(ref) & ((1U << GC_AGE_SHIFT) - 1)) == gc_type_header(type);
}

GC_INLINE bool gc_is_array_of(gc_ref ref, enum gc_array_kind kind)
{
    return !gc_is_null(ref) && gc_header_is(gc_header_of(ref), kind);
}

/* ---- Any object, given its header from before any forwarding ---- */

GC_INLINE size_t gc_object_bytes(gc_ref object, gc_header header)
{
    if (gc_header_is_array(header))
        return gc_array_bytes(gc_header_shape(header), gc_length(object));
    return (size_t)(header & GC_SHAPE_MAX) << GC_GRANULE_SHIFT;
}

struct gc_slots {
    gc_word *first;
    size_t count;
};

/* Every slot, that of a weak reference included. */
GC_INLINE struct gc_slots gc_object_slots(gc_ref object, gc_header header)
{
    if (!gc_header_is_array(header))
        return (struct gc_slots){gc_field(object, 0).address, gc_header_shape(header)};
    bool has_slots = gc_header_is(header, GC_REFS) || gc_header_is(header, GC_WEAK);
    return (struct gc_slots){gc_element(object, 0).address, has_slots ? gc_length(object) : 0};
}

#endif
